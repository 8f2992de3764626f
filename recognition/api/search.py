from contextlib import suppress
from datetime import datetime
from typing import Annotated, BinaryIO, Literal, cast
from uuid import UUID

from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, JsonResponse
from django.http.response import HttpResponseBase
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from recognition import access, correcting, models, web
from recognition.api.base import SEARCHES, Input, Share, download, gives, paged
from recognition.api.edits import ChangeOut
from recognition.api.errors import Invalid
from recognition.api.words import Narrowing
from recognition.curation import offers
from recognition.models.results import Area, Named, PublicResult, SearchResult, as_area
from recognition.searching import counts, queries
from recognition.searching.search import search as search_once
from recognition.storage import previews
from recognition.teams import public
from recognition.vision import Scoring, SearchOptions
from recognition.web import Request, absolute_url

router = Router(tags=["Search"])

BAD_AREA = "Give x1,y1,x2,y2 as shares from 0 to 1, with x1 < x2 and y1 < y2, such as 0.1,0.1,0.6,0.9"


class SearchParameters(Narrowing):
    top: int = Field(10, ge=1, le=1000, description="How many classes and images to list.")
    scheme: str = Field("cascade", max_length=50, description="Which trees to ask.")
    scoring: Scoring | None = Field(None, description="Default: the model's own.")
    threshold: Share | None = Field(None, description="The confidence that a match needs.")

    def options(self) -> SearchOptions:
        return SearchOptions(**self.dict(include=set(SearchOptions.model_fields)))


class PhotoSearchParameters(SearchParameters):
    area: str = Field(
        "", max_length=200, description="Search only this part: `x1,y1,x2,y2` as shares of the picture."
    )
    keep: bool = Field(False, description="Keep the photo in your history, so that you can give feedback.")

    def parsed_area(self) -> Area | None:
        if not self.area:
            return None
        with suppress(ValueError):
            if area := as_area([float(number) for number in self.area.split(",")]):
                return area
        raise Invalid({"area": BAD_AREA})


class SearchResponse(SearchResult):
    search_id: UUID | None = Field(None, description="Only for a search that is kept.")


class SearchOut(Schema):
    id: UUID
    name: str
    match: str | None = Field(alias="answer.match")
    matched: bool = Field(alias="answer.matched")
    created_at: datetime
    expires_at: datetime


class Feedback(Input):
    verdict: Literal["right", "wrong"]
    label: Annotated[str, Field(max_length=255, alias="class", description="What it really shows.")] = ""


class CorrectionIn(Input):
    label: Annotated[str, Field(min_length=1, max_length=255, alias="class", description="It may be new.")]
    role: Literal["train", "test"] = Field("train", description="Only editors may add to the test set.")


class CorrectionOut(Schema):
    change: ChangeOut | None = Field(description="Null if the photo was only offered.")
    look_alikes: list[Named] = Field(description="Classes that now need a photo too.")


def _stored_result(query: models.Query) -> JsonResponse:
    return JsonResponse({**query.result.as_json(), "search_id": query.pk})


def _history(request: Request, collection_id: int) -> QuerySet[models.Query]:
    return access.history(request.user, access.get_collection(request.user, collection_id))


@router.post("/collections/{int:collection_id}/search", response=SearchResponse, auth=SEARCHES, by_alias=True)
def search(
    request: Request, collection_id: int, image: File[UploadedFile], params: Form[PhotoSearchParameters]
) -> JsonResponse:
    """What is this, which images show it, and where is it? The answer is the command line's."""
    collection, photo = access.get_collection(request.user, collection_id), cast(BinaryIO, image)
    if params.keep:
        return _stored_result(
            queries.create(
                collection,
                request.user,
                photo,
                image.name or "",
                params.options(),
                params.parsed_area(),
                params.criteria(),
            )
        )
    return JsonResponse(
        search_once(
            collection, photo, params.options(), params.parsed_area(), criteria=params.criteria()
        ).as_json()
    )


@router.get("/images/{int:image_id}/similar", response=SearchResponse, by_alias=True)
def find_similar(request: Request, image_id: int, params: Query[SearchParameters]) -> JsonResponse:
    """Searches with a stored image, which is left out of the answer."""
    image = access.get_image(request.user, image_id)
    with previews.open_preview(image, previews.PREVIEW) as file:
        result = search_once(
            image.collection, file, params.options(), without_image=image.pk, criteria=params.criteria()
        )
    return JsonResponse(result.as_json())


def _within_limits(request: HttpRequest) -> bool:
    """In the place of a token, since that is checked before the photo is read."""
    public.check_limits(request)
    return True


@router.post("/public/{int:collection_id}/search", response=PublicResult, auth=_within_limits, by_alias=True)
def search_publicly(request: HttpRequest, collection_id: int, image: File[UploadedFile]) -> JsonResponse:
    """Needs no token, where an owner has opened the search. It is rate-limited, and lists no guesses."""
    result = public.search(public.get_collection(collection_id), cast(BinaryIO, image))
    for found in result.images:
        found.thumbnail = absolute_url(request, found.thumbnail)
    return JsonResponse(result.as_json())


@router.get("/collections/{int:collection_id}/searches", response=list[SearchOut])
@paged
def list_searches(request: Request, collection_id: int) -> QuerySet[models.Query]:
    """Your own history, newest first."""
    return _history(request, collection_id)


@router.delete("/collections/{int:collection_id}/searches", response={204: None})
def clear_searches(request: Request, collection_id: int) -> Status:
    queries.delete(_history(request, collection_id))
    return Status(204, None)


@router.get("/searches/{uuid:search_id}", response=SearchResponse, by_alias=True)
def get_search(request: Request, search_id: UUID) -> JsonResponse:
    return _stored_result(access.get_query(request.user, search_id))


@router.get("/searches/{uuid:search_id}/preview", openapi_extra=gives(previews.CONTENT_TYPE))
def get_search_preview(request: Request, search_id: UUID) -> HttpResponseBase:
    return web.preview_response(request, access.get_query(request.user, search_id), previews.PREVIEW)


@router.get("/searches/{uuid:search_id}/counts", openapi_extra=gives("text/csv"))
def download_search_counts(request: Request, search_id: UUID) -> FileResponse:
    """The result's `counts`, as a table."""
    return download(counts.csv_of_query(access.get_query(request.user, search_id)), "counts.csv", "text/csv")


@router.delete("/searches/{uuid:search_id}", response={204: None})
def delete_search(request: Request, search_id: UUID) -> Status:
    queries.delete(models.Query.objects.filter(pk=access.get_query(request.user, search_id).pk))
    return Status(204, None)


@router.put("/searches/{uuid:search_id}/feedback", response={204: None})
def give_feedback(request: Request, search_id: UUID, payload: Feedback) -> Status:
    """Offers the photo to the collection: its editors see it, and may accept it."""
    offers.offer(access.get_query(request.user, search_id), payload.verdict == "right", payload.label)
    return Status(204, None)


@router.post("/searches/{uuid:search_id}/correct", response=CorrectionOut, by_alias=True)
def correct_search(request: Request, search_id: UUID, payload: CorrectionIn) -> dict[str, object]:
    """An editor's photo is added with its outlines as boxes, and searched again. A viewer's is offered."""
    done = correcting.correct(
        access.get_query(request.user, search_id), payload.label, request.user, payload.role
    )
    return {
        "change": done.change,
        "look_alikes": [Named(id=each.pk, name=each.name) for each in done.look_alikes],
    }


@router.delete("/searches/{uuid:search_id}/feedback", response={204: None})
def withdraw_feedback(request: Request, search_id: UUID) -> Status:
    offers.withdraw(access.get_query(request.user, search_id))
    return Status(204, None)
