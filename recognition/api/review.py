from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from ninja import Field, Router, Schema

from recognition import web
from recognition.api.base import Id, Input, gives, paged
from recognition.api.edits import ChangeOut, Selection, editable
from recognition.api.jobs import JobOut
from recognition.curation import duplicates, offers
from recognition.models import Job
from recognition.models.curation import Change, Offer
from recognition.storage import previews
from recognition.web import Request

router = Router(tags=["Review"], by_alias=True)


class OfferOut(Schema):
    id: int
    was_right: bool
    answered: str = Field(description="What the search said.")
    label: str = Field(serialization_alias="class", description="What its sender says that it shows.")
    offered_by: str | None = Field(None, validation_alias="query.user.username")
    created_at: datetime

    @staticmethod
    def resolve_label(offer: Offer) -> str:
        return offers.current_label(offer)


class Accepting(Input):
    label: str | None = Field(None, alias="class", max_length=255, description="Default: the one offered.")
    outlined: bool = Field(False, description="Keep the outlines of the search's result as boxes.")


class Copies(Schema):
    image_ids: list[int]


class Scan(Schema):
    job: JobOut | None = Field(description="Null once the list is up to date.")


class Settling(Selection):
    keep: Id | None = Field(None, description="The others go to the trash. Null keeps them all, for good.")


@router.get("/collections/{int:collection_id}/offers", response=list[OfferOut])
@paged
def list_offers(request: Request, collection_id: int) -> QuerySet[Offer]:
    """Photos whose search was marked right or wrong, waiting for an editor."""
    return offers.waiting(editable(request, collection_id))


@router.get("/offers/{int:offer_id}/preview", openapi_extra=gives(previews.CONTENT_TYPE))
def get_offer_preview(request: Request, offer_id: int) -> HttpResponseBase:
    return web.offer_response(request, offer_id, previews.PREVIEW)


@router.post("/offers/{int:offer_id}/accept", response=ChangeOut)
def accept_offer(request: Request, offer_id: int, payload: Accepting) -> Change:
    offer = offers.get_waiting(request.user, offer_id)
    return offers.accept(offer, payload.label, request.user, payload.outlined)


@router.post("/offers/{int:offer_id}/decline", response=ChangeOut)
def decline_offer(request: Request, offer_id: int) -> Change:
    return offers.decline(offers.get_waiting(request.user, offer_id), request.user)


@router.post("/collections/{int:collection_id}/duplicates/scan", response=Scan)
def scan_for_duplicates(request: Request, collection_id: int) -> dict[str, Job | None]:
    """Brings the list up to date: at once for a small collection, and by a job for a large one."""
    return {"job": duplicates.refresh(editable(request, collection_id), request.user)}


@router.get("/collections/{int:collection_id}/duplicates", response=list[Copies])
@paged
def list_duplicates(request: Request, collection_id: int) -> list[dict[str, Any]]:
    """Sets of near-duplicates that nobody has decided on. It starts a scan if images have arrived."""
    collection = editable(request, collection_id)
    duplicates.refresh(collection, request.user)
    return [{"image_ids": ids} for ids in duplicates.waiting(collection)]


@router.post("/collections/{int:collection_id}/duplicates/settle", response=ChangeOut)
def settle_duplicates(request: Request, collection_id: int, payload: Settling) -> Change:
    return duplicates.resolve(editable(request, collection_id), payload.image_ids, payload.keep, request.user)
