from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from recognition import access, importing
from recognition.api.base import Input, Seconds, paged
from recognition.api.edits import editable
from recognition.models import FileOutcome, Import, ImportFile
from recognition.sources.options import ImportQuestion, Layout
from recognition.web import Request

router = Router(tags=["Imports"], by_alias=True)


class ImportOut(Schema):
    id: int
    collection_id: int
    name: str
    state: Literal["receiving", "running", "asking", "done", "failed"]
    error: str
    question: ImportQuestion | None = Field(description="What it waits to be told, while it is `asking`.")
    notes: list[str]
    job_id: int | None
    created_at: datetime
    finished_at: datetime | None


class ImportDetail(ImportOut):
    outcomes: dict[str, int] = Field(description="How many files had each outcome.")
    preview: importing.ImportPreview | None = Field(description="What it would do, while it is `asking`.")
    is_undone: bool

    @staticmethod
    def resolve_preview(import_: Import) -> importing.ImportPreview | None:
        return importing.waiting_preview(import_)

    @staticmethod
    def resolve_outcomes(import_: Import) -> dict[str, int]:
        return importing.summary(import_)


class FileOut(Schema):
    id: int
    path: str
    outcome: FileOutcome
    reason: str
    label: str = Field(serialization_alias="class", description="The class that it came with.")
    image_id: int | None


class Labelling(Schema):
    layout: Layout = "auto"
    label: str = Field("", alias="class", max_length=255, description="One class for them all.")
    test: bool = Field(False, description="Add them to the test set.")
    zip_encoding: str = Field("", max_length=50)
    table_encoding: str = Field("", max_length=50)
    key_column: str = Field("", max_length=255)
    label_column: str = Field("", max_length=255)

    def options(self) -> importing.ImportOptions:
        given = self.dict(include=set(importing.ImportOptions.model_fields), exclude_unset=True)
        return importing.ImportOptions(**given)


class Previewing(Labelling):
    preview: bool = Field(False, description="Wait with a preview, even if nothing is in doubt.")


class Sending(Previewing):
    wait: Seconds = 0


class Announcement(Previewing, Input):
    files: list[importing.Announced]


class Gap(Schema):
    index: int = Field(description="The file's place in the announced list, from 0.")
    offset: int = Field(description="How many of its bytes have arrived.")


class Started(Schema):
    import_id: int
    missing: list[Gap]


class Place(Schema):
    index: int = Field(ge=0, lt=2**31, examples=[0])
    offset: int = Field(0, ge=0, lt=2**62)


class Reply(Input):
    value: str = Field(description="That of one of the question's choices.")


class Revision(Input):
    settings: dict[str, str] = Field(
        description="New values for the preview's settings, by their `option`.", examples=[{"layout": "auto"}]
    )


class Confirmation(Input):
    job_id: int | None = Field(
        None, description="The import's, when you saw the preview. A later one is refused."
    )


class Folder(Labelling, Input):
    path: str = Field(max_length=4096)
    remove_missing: bool = Field(False, description="Trash what has gone, however much that is.")


class Ruling(Input):
    keep: Literal["old", "new"] = Field(description="Which of the two classes the image is to have.")


class Rulings(Ruling):
    file_ids: list[int] | None = Field(
        None, description="The conflicts to settle. The default is all of them."
    )


@router.post("/collections/{int:collection_id}/imports", response={202: ImportDetail})
def import_files(
    request: Request, collection_id: int, files: File[list[UploadedFile]], how: Form[Sending]
) -> Status:
    """Up to 100 files: images, zips, and label files such as a CSV. Importing twice adds nothing."""
    import_ = importing.upload_at_once(
        editable(request, collection_id), request.user, files, how.options(), preview=how.preview
    )
    return Status(202, importing.wait_for_job(import_, how.wait))


@router.get("/collections/{int:collection_id}/imports", response=list[ImportOut])
@paged
def list_imports(request: Request, collection_id: int) -> QuerySet[Import]:
    return (
        Import.objects.filter(collection=editable(request, collection_id))
        .select_related("job")
        .defer("preview")
    )


@router.get("/imports/{int:import_id}", response=ImportDetail)
def get_import(request: Request, import_id: int, wait: Seconds = 0) -> Import:
    return importing.wait_for_job(access.get_import(request.user, import_id), wait)


@router.get("/imports/{int:import_id}/files", response=list[FileOut])
@paged
def list_imported_files(
    request: Request, import_id: int, outcome: FileOutcome | None = None
) -> QuerySet[ImportFile]:
    """What became of each file, and why."""
    files = access.get_import(request.user, import_id).files
    return files.filter(outcome=outcome) if outcome else files.all()


@router.post("/imports/{int:import_id}/answer", response=ImportDetail)
def answer_import(request: Request, import_id: int, payload: Reply) -> Import:
    import_ = access.get_import(request.user, import_id)
    importing.answer(import_, payload.value)
    return import_


@router.post("/imports/{int:import_id}/preview", response={202: ImportDetail})
def revise_import(request: Request, import_id: int, payload: Revision) -> Status:
    """Reads the files another way, and waits with a new preview."""
    import_ = access.get_import(request.user, import_id)
    importing.revise(import_, payload.settings)
    return Status(202, import_)


@router.post("/imports/{int:import_id}/confirm", response={202: ImportDetail})
def confirm_import(request: Request, import_id: int, payload: Confirmation) -> Status:
    """Imports what the preview shows."""
    import_ = access.get_import(request.user, import_id)
    importing.confirm(import_, {}, payload.job_id)
    return Status(202, import_)


@router.post("/imports/{int:import_id}/undo", response=ImportDetail)
def undo_import(request: Request, import_id: int) -> Import:
    """Moves the images that it added to the trash, and puts back what it changed."""
    import_ = access.get_import(request.user, import_id)
    importing.undo(import_, request.user)
    return import_


@router.delete("/imports/{int:import_id}", response={204: None})
def discard_import(request: Request, import_id: int) -> Status:
    """Drops one that has not finished."""
    importing.discard(access.get_import(request.user, import_id))
    return Status(204, None)


@router.post("/collections/{int:collection_id}/uploads", response=Started)
def start_upload(request: Request, collection_id: int, payload: Announcement) -> dict[str, Any]:
    """Begins an upload that can be resumed. Announce the same files again to learn what is still missing."""
    collection = editable(request, collection_id)
    import_ = importing.start_upload(collection, request.user, payload.files, payload.options())
    if payload.preview:
        importing.pause_for_preview(import_, Import.Pause.ALWAYS)
    return {"import_id": import_.pk, "missing": [gap._asdict() for gap in importing.missing_files(import_)]}


@router.post("/imports/{int:import_id}/pieces", response={204: None})
def send_piece(request: Request, import_id: int, piece: File[UploadedFile], place: Form[Place]) -> Status:
    """A file, or a part of one. Pieces may come in any order, and more than once."""
    import_ = access.get_import(request.user, import_id, own=True)
    importing.receive(import_, [importing.Piece(place.index, place.offset, piece)])
    return Status(204, None)


@router.post("/imports/{int:import_id}/finish", response={202: ImportDetail})
def finish_upload(request: Request, import_id: int) -> Status:
    import_ = access.get_import(request.user, import_id, own=True)
    importing.finish_upload(import_)
    return Status(202, import_)


@router.post("/collections/{int:collection_id}/folders", response={202: ImportDetail})
def index_folder(request: Request, collection_id: int, payload: Folder) -> Status:
    """For admins. Indexes a folder on the server where it lies. Sending the same path again rescans it."""
    collection = access.get_collection(request.user, collection_id)
    access.require_admin(request.user)
    return Status(
        202, importing.index_in_place(collection, request.user, Path(payload.path), payload.options())
    )


@router.get("/collections/{int:collection_id}/conflicts", response=list[FileOut])
@paged
def list_conflicts(request: Request, collection_id: int) -> QuerySet[ImportFile]:
    """Pictures that came again under another class."""
    return importing.conflicts(editable(request, collection_id))


@router.post("/collections/{int:collection_id}/conflicts", response={204: None})
def settle_conflicts(request: Request, collection_id: int, payload: Rulings) -> Status:
    """Settles many as one change."""
    collection = editable(request, collection_id)
    ids = set(importing.conflicts(collection).values_list("pk", flat=True))
    chosen = ids if payload.file_ids is None else ids.intersection(payload.file_ids)
    importing.resolve_conflicts(collection, chosen, payload.keep == "new", request.user)
    return Status(204, None)


@router.post("/collections/{int:collection_id}/conflicts/{int:file_id}", response={204: None})
def settle_conflict(request: Request, collection_id: int, file_id: int, payload: Ruling) -> Status:
    file = get_object_or_404(importing.conflicts(editable(request, collection_id)), pk=file_id)
    importing.resolve_conflict(file, payload.keep == "new", request.user)
    return Status(204, None)
