import datetime
from typing import Annotated, Literal

from django.db.models import QuerySet
from ninja import Field, Router, Schema
from pydantic import StringConstraints

from recognition import access, records
from recognition.api.base import Id, Input, Name, paged
from recognition.api.edits import ChangeOut, editable
from recognition.curation import fields
from recognition.models import FieldValue, Image, ImageClass, RecordField, Role
from recognition.models.curation import Change
from recognition.web import Request

router = Router(tags=["Records"])

FieldType = Literal["text", "number", "money", "date", "link"]
Text = Annotated[str, StringConstraints(max_length=fields.MAX_TEXT)]


class FieldOut(Schema):
    id: int
    name: str
    type: FieldType
    public: bool = Field(description="Shown to people who are not members.")
    is_title: bool
    is_barcode: bool
    decimal_comma: bool = Field(description="1,299 is a little over one.")
    day_first: bool = Field(description="03/04/2026 is in April.")
    value_count: int
    unread_count: int = Field(description="Values that are not the number or date that the type asks for.")


class NewField(Input):
    name: Name
    type: FieldType = "text"


class FieldChanges(Input):
    name: Name | None = None
    type: FieldType | None = None
    public: bool | None = Field(None, description="For owners.")
    is_title: bool | None = None
    is_barcode: bool | None = None
    decimal_comma: bool | None = None
    day_first: bool | None = None


class ValueOut(Schema):
    field_id: int
    name: str = Field(validation_alias="field.name")
    type: FieldType = Field(validation_alias="field.type")
    text: str = Field(description="As it was written.")
    number: float | None
    date: datetime.date | None
    class_id: int | None = Field(validation_alias="image_class_id", description="Null for an image's own.")


class RecordOut(Schema):
    values: list[ValueOut]


class RecordChanges(Input):
    texts: dict[Name, Text | None] = Field(
        alias="values",
        max_length=fields.MAX_FIELDS,
        description="By the field's name. Null clears a value.",
        examples=[{"Price": "4.50"}],
    )


class Cover(Input):
    image_id: Id | None = Field(description="Null goes back to the first image that was imported.")


def _field(request: Request, pk: int) -> RecordField:
    return access.get(request.user, RecordField.objects.all(), pk)


def _class(request: Request, pk: int, role: Role = Role.EDITOR) -> ImageClass:
    return access.get(request.user, ImageClass.objects.all(), pk, role)


def _set(request: Request, owner: ImageClass | Image, payload: RecordChanges) -> Change:
    texts = {fields.named(owner.collection, name): text or "" for name, text in payload.texts.items()}
    return fields.set_values(owner, texts, request.user)


@router.get("/collections/{int:collection_id}/fields", response=list[FieldOut])
@paged
def list_fields(request: Request, collection_id: int) -> QuerySet[RecordField]:
    return fields.described(access.get_collection(request.user, collection_id))


@router.post("/collections/{int:collection_id}/fields", response=ChangeOut)
def add_field(request: Request, collection_id: int, payload: NewField) -> Change:
    """It starts private. Importing a table adds a field for each new column."""
    return fields.add(editable(request, collection_id), payload.name, payload.type, request.user)


@router.patch("/fields/{int:field_id}", response=ChangeOut)
def change_field(request: Request, field_id: int, payload: FieldChanges) -> Change:
    """What you leave out stays as it is. A new type alters no value's text."""
    return fields.update(_field(request, field_id), request.user, **payload.dict())


@router.delete("/fields/{int:field_id}", response=ChangeOut)
def delete_field(request: Request, field_id: int) -> Change:
    """Its values go too. Only an owner may delete a public field."""
    return fields.delete(_field(request, field_id), request.user)


@router.get("/classes/{int:class_id}/record", response=RecordOut)
def get_class_record(request: Request, class_id: int) -> dict[str, list[FieldValue]]:
    return {"values": records.of_classes([_class(request, class_id, Role.VIEWER).pk])[class_id]}


@router.patch("/classes/{int:class_id}/record", response=ChangeOut)
def change_class_record(request: Request, class_id: int, payload: RecordChanges) -> Change:
    """Every image of the class inherits these values."""
    return _set(request, _class(request, class_id), payload)


@router.put("/classes/{int:class_id}/cover", response=ChangeOut)
def set_cover(request: Request, class_id: int, payload: Cover) -> Change:
    return fields.set_cover(_class(request, class_id), payload.image_id, request.user)


@router.get("/images/{int:image_id}/record", response=RecordOut)
def get_image_record(request: Request, image_id: int) -> dict[str, list[FieldValue]]:
    """Its own values, and for the other fields its class's."""
    return {"values": records.of_image(access.get_image(request.user, image_id))}


@router.patch("/images/{int:image_id}/record", response=ChangeOut)
def change_image_record(request: Request, image_id: int, payload: RecordChanges) -> Change:
    """These override its class's values. Clear one to inherit it again."""
    return _set(request, access.get_image(request.user, image_id, Role.EDITOR), payload)
