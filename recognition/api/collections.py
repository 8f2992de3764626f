from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status

from recognition import access, overview
from recognition.api.base import Input, paged
from recognition.api.errors import Invalid
from recognition.api.members import RoleName
from recognition.curation import trash
from recognition.models import Collection, Role
from recognition.web import CollectionForm, Request

router = Router(tags=["Collections"])


class CollectionOut(Schema):
    id: int
    name: str
    description: str
    public_search: bool
    active_version_id: int | None = Field(description="Null until it has been trained.")
    created_at: datetime


class CollectionDetail(CollectionOut):
    role: RoleName = Field(description="Yours.")
    image_count: int
    class_count: int


class NewCollection(Input):
    name: str = Field(min_length=1, max_length=200)
    description: str = ""


class CollectionChanges(Input):
    name: str | None = Field(None, min_length=1, max_length=200)
    description: str | None = None
    public_search: bool | None = None


def _checked(
    request: Request, values: dict[str, Any], collection: Collection | None = None
) -> dict[str, Any]:
    form = CollectionForm(request.user, values, instance=collection)
    if not form.is_valid():
        raise Invalid({field: str(problems[0]) for field, problems in form.errors.items()})
    return form.cleaned_data


@router.get("/collections", response=list[CollectionOut])
@paged
def list_collections(request: Request, name: str = "") -> QuerySet[Collection]:
    """Those that are shared with you. `name` finds those with exactly that name."""
    shared = access.collections(request.user)
    return shared.filter(name=name) if name else shared


@router.post("/collections", response={201: CollectionDetail})
def create_collection(request: Request, payload: NewCollection) -> Status:
    """You become its owner."""
    collection = access.create_collection(owner=request.user, **_checked(request, payload.dict()))
    return Status(201, get_collection(request, collection.pk))


@router.get("/collections/{int:collection_id}", response=CollectionDetail)
def get_collection(request: Request, collection_id: int) -> dict[str, Any]:
    collection = access.get_collection(request.user, collection_id)
    role = access.role_of(request.user, collection)
    return {**vars(collection), **vars(overview.status(collection)), "role": role and role.name.lower()}


@router.patch("/collections/{int:collection_id}", response=CollectionDetail)
def change_collection(request: Request, collection_id: int, payload: CollectionChanges) -> dict[str, Any]:
    """For owners. What you leave out stays as it is."""
    collection = access.get_collection(request.user, collection_id, Role.OWNER)
    wanted = payload.dict(exclude_none=True)
    stored = {"name": collection.name, "description": collection.description}
    wanted |= _checked(request, stored | wanted, collection)
    Collection.objects.filter(pk=collection_id).update(**wanted)
    return get_collection(request, collection_id)


@router.delete("/collections/{int:collection_id}", response={204: None})
def delete_collection(request: Request, collection_id: int, confirm: str) -> Status:
    """For owners. It cannot be undone, so `confirm` must be the collection's name."""
    trash.delete_collection(access.get_collection(request.user, collection_id, Role.OWNER), confirm)
    return Status(204, None)
