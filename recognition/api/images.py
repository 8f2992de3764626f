from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from recognition import access, importing, records, web
from recognition.api.base import Id, Input, Name, Seconds, Share, gives, paged
from recognition.api.edits import ChangeOut
from recognition.curation import boxes, browsing, images
from recognition.importing import ImportOptions
from recognition.models import FileOutcome, Image, Role
from recognition.models.curation import Change
from recognition.pictures.decoding import UnreadableImage
from recognition.sources.files import LABELS_SUFFIXES, suffix_of
from recognition.storage import previews
from recognition.web import Request

router = Router(tags=["Images"], by_alias=True)


class ImageOut(Schema):
    id: int
    collection_id: int
    name: str
    path: str
    class_name: str | None = Field(
        validation_alias="image_class.name", serialization_alias="class", default=None
    )
    class_id: int | None = Field(validation_alias="image_class_id")
    unconfirmed: bool = Field(description="The model gave its class, and nobody has confirmed it.")
    role: Literal["train", "test"]
    width: int
    height: int
    file_size: int
    sha256: str = Field(validation_alias="content_hash")
    extra: dict[str, Any] = Field(description="Its own fields and its class's, as text.")
    created_at: datetime
    trashed_at: datetime | None

    @staticmethod
    def resolve_extra(image: Image) -> dict[str, str]:
        return records.as_extra(records.of_image(image))


class Filters(Schema):
    class_id: Id | None = None
    shelf: Literal["none", "test", "trash"] | None = Field(None, description="`none` is the unlabelled.")
    q: str = Field("", max_length=300, description="Words of its name, path, class or fields.")


class Adding(Schema):
    label: str = Field("", alias="class", max_length=255, description="It is made if need be.")
    test: bool = Field(False, description="Add it to the test set.")
    wait: Seconds = 30


class Added(Schema):
    outcome: Literal["added", "updated", "duplicate", "conflict", "waiting"]
    reason: str
    image: ImageOut | None = Field(description="Null while it is waiting for a worker.")
    import_id: int


class BoxOut(Schema):
    label: str = Field(serialization_alias="class")
    corners: list[float] = Field(serialization_alias="box")


class BoxIn(Input):
    label: Name = Field(alias="class")
    box: list[Share] = Field(
        min_length=4, max_length=4, description="x1, y1, x2, y2 as shares.", examples=[[0.1, 0.1, 0.9, 0.9]]
    )


class Boxes(Schema):
    boxes: list[BoxOut]


class NewBoxes(Input):
    boxes: list[BoxIn] = Field(max_length=boxes.MAX_BOXES)


@router.get("/collections/{int:collection_id}/images", response=list[ImageOut])
@paged
def list_images(request: Request, collection_id: int, filters: Query[Filters]) -> QuerySet[Image]:
    """Oldest first. Only editors see into the trash."""
    collection = access.get_collection(request.user, collection_id, browsing.role_to_see(filters.shelf))
    image_class = get_object_or_404(collection.classes, pk=filters.class_id) if filters.class_id else None
    view = browsing.ImageFilter(collection, filters.shelf or "", image_class, filters.q)
    return records.prefetched(Image.objects.filter(pk__in=view.ids())).order_by("pk")


@router.post("/collections/{int:collection_id}/images", response={200: Added, 201: Added, 202: Added})
def add_image(
    request: Request, collection_id: int, image: File[UploadedFile], params: Form[Adding]
) -> Status:
    """Answers 201 once it is searchable, 200 if the collection had it, and 202 if the workers are busy."""
    collection = access.get_collection(request.user, collection_id, Role.EDITOR)
    if suffix_of(image.name or "") in {".zip", *LABELS_SUFFIXES}:
        raise UnreadableImage("That is not an image. Send zips and label files to the collection's imports.")
    options = ImportOptions(layout="none", label=params.label, test=params.test)
    import_ = importing.wait_for_job(
        importing.upload_at_once(collection, request.user, [image], options), params.wait
    )
    if import_.state == "running":
        return Status(202, {"outcome": "waiting", "reason": "", "image": None, "import_id": import_.pk})
    line = import_.files.first()
    if line is None or line.image is None:
        raise UnreadableImage(line.reason if line else import_.error)
    added = {"outcome": line.outcome, "reason": line.reason, "image": line.image, "import_id": import_.pk}
    return Status(201 if line.outcome == FileOutcome.ADDED else 200, added)


@router.get("/images/{int:image_id}", response=ImageOut)
def get_image(request: Request, image_id: int) -> Image:
    return access.get_image(request.user, image_id)


@router.delete("/images/{int:image_id}", response=ChangeOut)
def trash_image(request: Request, image_id: int) -> Change:
    image = access.get_image(request.user, image_id, Role.EDITOR)
    return images.trash(image.collection, [image.pk], request.user)


@router.get("/images/{int:image_id}/thumbnail", openapi_extra=gives(previews.CONTENT_TYPE))
def get_thumbnail(request: Request, image_id: int) -> HttpResponseBase:
    """Upright, up to 400 pixels a side, with no metadata."""
    return web.preview_response(request, access.get_image(request.user, image_id), previews.THUMBNAIL)


@router.get("/images/{int:image_id}/preview", openapi_extra=gives(previews.CONTENT_TYPE))
def get_preview(request: Request, image_id: int) -> HttpResponseBase:
    """Upright, up to 1,600 pixels a side, with no metadata."""
    return web.preview_response(request, access.get_image(request.user, image_id), previews.PREVIEW)


@router.get("/images/{int:image_id}/original", openapi_extra=gives("application/octet-stream"))
def get_original(request: Request, image_id: int) -> HttpResponseBase:
    """For editors, since the file may tell where it was taken."""
    return web.original_response(request, image_id)


@router.get("/images/{int:image_id}/boxes", response=Boxes)
def get_boxes(request: Request, image_id: int) -> dict[str, Any]:
    return {"boxes": boxes.of(access.get_image(request.user, image_id))}


@router.put("/images/{int:image_id}/boxes", response=ChangeOut)
def replace_boxes(request: Request, image_id: int, payload: NewBoxes) -> Change:
    image = access.get_image(request.user, image_id, Role.EDITOR)
    drawn = [boxes.LabelledBox(each.label, tuple(each.box)) for each in payload.boxes]  # type: ignore[arg-type]
    return boxes.replace(image, drawn, request.user)
