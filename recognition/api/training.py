from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status

from recognition import access
from recognition.api.base import Input, paged
from recognition.api.edits import editable
from recognition.api.jobs import JobOut
from recognition.errors import UserError
from recognition.models import Job, ModelVersion
from recognition.reports import runs as report_runs
from recognition.training import comparing, drift, pruning, runs, switching
from recognition.training.settings import settings_for
from recognition.web import Request

router = Router(tags=["Training and versions"])


class VersionOut(Schema):
    id: int
    collection_id: int
    number: int
    active: bool
    image_count: int
    class_count: int
    size: int = Field(description="In bytes.")
    automatic: bool
    held_back: str = Field(description="Why it did not become active by itself.")
    damage: str
    settings: dict[str, Any]
    created_at: datetime

    @staticmethod
    def resolve_active(version: ModelVersion) -> bool:
        return version.pk == version.collection.active_version_id


class Training(Schema):
    settings: dict[str, Any] = Field(description="All that the next run would use.")
    pinned: bool = Field(description="Automatic runs leave a pinned version active.")
    drift: dict[str, Any] | None = Field(description="What has changed since the newest version.")


class Run(Input):
    settings: dict[str, Any] | None = Field(
        default=None, description="Those that are to differ from the defaults."
    )


class Pin(Input):
    pinned: bool


class Activation(Schema):
    job: JobOut | None = Field(
        description="Null if it is active already. Otherwise newer images go in first."
    )


class Contrast(Schema):
    old_id: int = Field(alias="old.pk")
    new_id: int = Field(alias="new.pk")
    verdict: str
    old_top1: float | None = Field(None, alias="accuracy.old_top1")
    new_top1: float | None = Field(None, alias="accuracy.new_top1")
    photos: int | None = Field(None, alias="accuracy.shared", description="Those that both were tested with.")
    test: str | None = Field(None, alias="accuracy.test")
    p_value: float | None = Field(None, alias="accuracy.p_value")
    added: int
    removed: int
    relabelled: int


def get_editable_version(request: Request, pk: int) -> ModelVersion:
    return access.get(request.user, ModelVersion.objects.all(), pk)


@router.post("/collections/{int:collection_id}/train", response={202: JobOut})
def train(request: Request, collection_id: int, payload: Run = Run()) -> Status:  # noqa: B008
    """The site trains by itself when it needs to. This starts a run now."""
    return Status(202, runs.start(editable(request, collection_id), request.user, choices=payload.settings))


@router.get("/collections/{int:collection_id}/training", response=Training)
def get_training(request: Request, collection_id: int) -> dict[str, Any]:
    collection = editable(request, collection_id)
    moved, settings = drift.measure(collection), settings_for(collection).model_dump(mode="json")
    return {"settings": settings, "pinned": collection.pinned, "drift": moved and asdict(moved)}


@router.patch("/collections/{int:collection_id}/training", response=Training)
def pin_version(request: Request, collection_id: int, payload: Pin) -> dict[str, Any]:
    switching.set_pinned(editable(request, collection_id), payload.pinned)
    return get_training(request, collection_id)


@router.get("/collections/{int:collection_id}/versions", response=list[VersionOut])
@paged
def list_versions(request: Request, collection_id: int) -> QuerySet[ModelVersion]:
    return editable(request, collection_id).versions.all()


@router.get("/versions/{int:version_id}", response=VersionOut)
def get_version(request: Request, version_id: int) -> ModelVersion:
    return get_editable_version(request, version_id)


@router.post("/versions/{int:version_id}/activate", response=Activation)
def activate_version(request: Request, version_id: int) -> dict[str, Job | None]:
    """Going back to an older version pins it. The collection's images and labels stay as they are."""
    return {"job": switching.activate(get_editable_version(request, version_id), request.user)}


@router.get("/versions/{int:version_id}/compare/{int:other_id}", response=Contrast)
def compare_versions(request: Request, version_id: int, other_id: int) -> comparing.VersionComparison:
    first, second = get_editable_version(request, version_id), get_editable_version(request, other_id)
    if first.collection_id != second.collection_id:
        raise UserError("Only versions of one collection can be compared.")
    return comparing.compare(first, second)


@router.post("/versions/{int:version_id}/compare/{int:other_id}", response={202: list[JobOut]})
def start_comparison(request: Request, version_id: int, other_id: int) -> Status:
    """Measures both versions on the same photos. When both jobs are done, GET this address."""
    first, second = (get_editable_version(request, pk) for pk in (version_id, other_id))
    return Status(202, report_runs.start_comparison(first, second, request.user))


@router.delete("/versions/{int:version_id}", response={204: None})
def delete_version(request: Request, version_id: int) -> Status:
    pruning.delete(get_editable_version(request, version_id))
    return Status(204, None)
