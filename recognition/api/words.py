"""Searching by words and filters, and searching everywhere."""

from typing import Annotated, BinaryIO, Literal, cast

from django.http import JsonResponse
from ninja import Field, File, Form, Query, Router, Schema, UploadedFile

from recognition import access
from recognition.api.base import SEARCHES, Paging, page_of
from recognition.models import results
from recognition.searching import everywhere
from recognition.searching.filters import MAX_TEXT, Criteria
from recognition.searching.listing import Facet, Item, Listing, Range
from recognition.web import Request

router = Router(tags=["Search"], by_alias=True)

Text = Annotated[
    str, Field(max_length=MAX_TEXT, description="Words of a name or field, or what a picture shows.")
]
Top = Annotated[int, Field(ge=1, le=100, description="How many to list from each collection.")]


class Narrowing(Schema):
    q: Text = ""
    filter: list[str] = Field(
        [], description="Such as `class=Mug`, `Brand=Arla` or `Price<=5`. It may repeat."
    )

    def criteria(self) -> Criteria:
        return Criteria.of(self.q, self.filter)


class FindParameters(Narrowing, Paging.Input):
    sort: str = Field(
        "", max_length=300, description="A field, `title` or `added`. A `-` before it reverses."
    )
    group: Literal["image", "class"] = Field("image", description="`class` lists and counts each class once.")


class Found(results.Schema):
    count: int = Field(description="Of all pages together.")
    next: str | None = Field(description="The address of the next page, if there is one.")
    items: list[Item]
    facets: list[Facet]
    ranges: list[Range]
    pictures_searched: bool = Field(description="False if only names and fields were searched.")


class WordsEverywhere(Schema):
    q: Text = ""
    top: Top = 10


class WordResults(results.Schema):
    results: list[everywhere.FoundByWords] = Field(description="The collections that have hits, best first.")


@router.get("/collections/{int:collection_id}/find", response=Found)
def find(request: Request, collection_id: int, params: Query[FindParameters]) -> JsonResponse:
    """Lists what fits some words and filters, with counts for each value. Names and fields come first."""
    collection = access.get_collection(request.user, collection_id)
    listing = Listing(collection, params.criteria(), params.sort, params.group)
    found = Found(
        **page_of(listing, len(listing), params, request),
        facets=listing.facets(),
        ranges=listing.ranges(),
        pictures_searched=listing.hits.scores is not None,
    )
    return JsonResponse(found.as_json())


@router.get("/find", response=WordResults)
def find_everywhere(request: Request, params: Query[WordsEverywhere]) -> JsonResponse:
    """Searches all of your collections by words."""
    found = everywhere.by_words(access.collections(request.user), Criteria.of(params.q), params.top)
    return JsonResponse(WordResults(results=found).as_json())


@router.post("/search", response=everywhere.PhotoResults, auth=SEARCHES)
def search_everywhere(
    request: Request, image: File[UploadedFile], params: Form[WordsEverywhere]
) -> JsonResponse:
    """Searches all of your collections with a photo. The more there are, the more a match must convince."""
    collections, photo = access.collections(request.user), cast(BinaryIO, image)
    return JsonResponse(everywhere.by_photo(collections, photo, Criteria.of(params.q), params.top).as_json())
