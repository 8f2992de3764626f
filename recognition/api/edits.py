from datetime import datetime
from typing import Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from recognition import access
from recognition.api.base import Id, Ids, Input, Name, paged
from recognition.curation import changes, images, moving, trash
from recognition.models import Collection, Role
from recognition.models.curation import Change
from recognition.web import Request

router = Router(tags=["Bulk edits and undo"])


class ChangeOut(Schema):
    """Every edit answers with one, whose id undoes it."""

    id: int
    summary: str
    created_at: datetime
    undone_at: datetime | None


class Selection(Input):
    image_ids: Ids = Field(description="Those that are not the collection's are passed over.")


class Relabelling(Selection):
    label: Name | None = Field(alias="class", description="It is made if need be. Null takes theirs away.")


class Shelving(Selection):
    role: Literal["train", "test"]


class Moving(Selection):
    to: Id = Field(description="Another collection that you may edit.")


class Undone(Schema):
    left_alone: int = Field(description="Values that were changed again since, and so stay.")


class Emptied(Schema):
    deleted: int


def editable(request: Request, collection_id: int) -> Collection:
    return access.get_collection(request.user, collection_id, Role.EDITOR)


@router.post("/collections/{int:collection_id}/images/relabel", response=ChangeOut)
def relabel_images(request: Request, collection_id: int, payload: Relabelling) -> Change:
    return images.relabel(editable(request, collection_id), payload.image_ids, payload.label, request.user)


@router.post("/collections/{int:collection_id}/images/role", response=ChangeOut)
def set_role_of_images(request: Request, collection_id: int, payload: Shelving) -> Change:
    """Moves them into the test set, or out of it."""
    return images.set_role(editable(request, collection_id), payload.image_ids, payload.role, request.user)


@router.post("/collections/{int:collection_id}/images/move", response=ChangeOut)
def move_images(request: Request, collection_id: int, payload: Moving) -> Change:
    collection, destination = editable(request, collection_id), editable(request, payload.to)
    return moving.move(collection, payload.image_ids, destination, request.user)


@router.post("/collections/{int:collection_id}/images/trash", response=ChangeOut)
def trash_images(request: Request, collection_id: int, payload: Selection) -> Change:
    return images.trash(editable(request, collection_id), payload.image_ids, request.user)


@router.post("/collections/{int:collection_id}/images/restore", response=ChangeOut)
def restore_images(request: Request, collection_id: int, payload: Selection) -> Change:
    return images.restore(editable(request, collection_id), payload.image_ids, request.user)


@router.delete("/collections/{int:collection_id}/trash", response=Emptied)
def empty_trash(request: Request, collection_id: int) -> dict[str, int]:
    """For owners, since it cannot be undone."""
    return {"deleted": trash.empty(access.get_collection(request.user, collection_id, Role.OWNER))}


@router.get("/collections/{int:collection_id}/changes", response=list[ChangeOut])
@paged
def list_changes(request: Request, collection_id: int) -> QuerySet[Change]:
    return changes.recent(editable(request, collection_id))


@router.post("/changes/{int:change_id}/undo", response=Undone)
def undo_change(request: Request, change_id: int) -> dict[str, int]:
    """Undoing a move takes an editor of both collections."""
    change = get_object_or_404(Change, pk=change_id)
    changes.check_may_undo(request.user, change)
    return {"left_alone": changes.undo(change)}
