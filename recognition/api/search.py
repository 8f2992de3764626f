from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, BinaryIO, Literal, cast
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse
from django.http.response import HttpResponseBase
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from recognition import access, models
from recognition.api.answers import Answer, PublicAnswer
from recognition.api.base import SEARCHES, Input, Share, gives, paged
from recognition.api.errors import Invalid
from recognition.curation import offers
from recognition.searching import queries
from recognition.searching.area import Area
from recognition.searching.search import search as search_once
from recognition.storage import previews
from recognition.teams import public
from recognition.views import media
from recognition.views.addresses import shared_url
from recognition.views.http import Request
from recognition.views.public import admit
from recognition.vision import Scoring, SearchOptions

router = Router(tags=["Search"])

BAD_AREA = "Give x1,y1,x2,y2 as shares from 0 to 1, with x1 < x2 and y1 < y2, such as 0.1,0.1,0.6,0.9"


class How(Schema):
    top: int = Field(10, ge=1, le=1000, description="How many classes and images to list.")
    scheme: str = Field("cascade", max_length=50, description="Which trees to ask.")
    scoring: Scoring | None = Field(None, description="Default: the model's own.")
    threshold: Share | None = Field(None, description="The confidence that a match needs.")

    def options(self) -> SearchOptions:
        return SearchOptions(**self.dict(include=set(How.model_fields)))


class Asking(How):
    area: str = Field(
        "", max_length=200, description="Search only this part: `x1,y1,x2,y2` as shares of the picture."
    )
    keep: bool = Field(False, description="Keep the photo in your history, so that you can give feedback.")

    def part(self) -> Area | None:
        if not self.area:
            return None
        with suppress(ValueError):
            x1, y1, x2, y2 = map(float, self.area.split(","))
            if 0 <= x1 < x2 <= 1 and 0 <= y1 < y2 <= 1:
                return x1, y1, x2, y2
        raise Invalid({"area": BAD_AREA})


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


def _kept(query: models.Query) -> JsonResponse:
    return JsonResponse({**query.answer, "search_id": query.pk})


def _history(request: Request, collection_id: int) -> QuerySet[models.Query]:
    return access.queries(request.user).filter(collection=access.get_collection(request.user, collection_id))


@router.post("/collections/{int:collection_id}/search", response=Answer, auth=SEARCHES, by_alias=True)
def search(
    request: Request, collection_id: int, image: File[UploadedFile], how: Form[Asking]
) -> JsonResponse:
    """What is this, which images show it, and where is it? The answer is the command line's."""
    collection, photo = access.get_collection(request.user, collection_id), cast(BinaryIO, image)
    if how.keep:
        return _kept(
            queries.ask(collection, request.user, photo, image.name or "", how.options(), how.part())
        )
    return JsonResponse(search_once(collection, photo, how.options(), how.part()))


@router.get("/images/{int:image_id}/similar", response=Answer, by_alias=True)
def find_similar(request: Request, image_id: int, how: Query[How]) -> JsonResponse:
    """Searches with a stored image, which is left out of the answer."""
    image = access.get_image(request.user, image_id)
    with previews.open_preview(image, previews.PREVIEW) as file:
        return JsonResponse(search_once(image.collection, file, how.options(), without_image=image.pk))


def _within_limits(request: HttpRequest) -> bool:
    """In the place of a token, since that is checked before the photo is read."""
    admit(request)
    return True


@router.post("/public/{int:collection_id}/search", response=PublicAnswer, auth=_within_limits, by_alias=True)
def search_publicly(request: HttpRequest, collection_id: int, image: File[UploadedFile]) -> JsonResponse:
    """Needs no token, where an owner has opened the search. It is rate-limited, and lists no guesses."""
    answer: dict[str, Any] = public.search(public.get_collection(collection_id), cast(BinaryIO, image))
    for found in answer["images"]:
        found["thumbnail"] = shared_url(request, "public_picture", found.pop("key"))
    return JsonResponse(answer)


@router.get("/collections/{int:collection_id}/searches", response=list[SearchOut])
@paged
def list_searches(request: Request, collection_id: int) -> QuerySet[models.Query]:
    """Your own history, newest first."""
    return _history(request, collection_id)


@router.delete("/collections/{int:collection_id}/searches", response={204: None})
def clear_searches(request: Request, collection_id: int) -> Status:
    queries.forget(_history(request, collection_id))
    return Status(204, None)


@router.get("/searches/{uuid:search_id}", response=Answer, by_alias=True)
def get_search(request: Request, search_id: UUID) -> JsonResponse:
    return _kept(access.get_query(request.user, search_id))


@router.get("/searches/{uuid:search_id}/preview", openapi_extra=gives(previews.CONTENT_TYPE))
def get_search_preview(request: Request, search_id: UUID) -> HttpResponseBase:
    return media.query(request, search_id, previews.PREVIEW)


@router.delete("/searches/{uuid:search_id}", response={204: None})
def delete_search(request: Request, search_id: UUID) -> Status:
    queries.forget(models.Query.objects.filter(pk=access.get_query(request.user, search_id).pk))
    return Status(204, None)


@router.put("/searches/{uuid:search_id}/feedback", response={204: None})
def give_feedback(request: Request, search_id: UUID, payload: Feedback) -> Status:
    """Offers the photo to the collection: its editors see it, and may accept it."""
    offers.offer(access.get_query(request.user, search_id), payload.verdict == "right", payload.label)
    return Status(204, None)


@router.delete("/searches/{uuid:search_id}/feedback", response={204: None})
def withdraw_feedback(request: Request, search_id: UUID) -> Status:
    offers.withdraw(access.get_query(request.user, search_id))
    return Status(204, None)
