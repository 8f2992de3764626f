from django.db.models import Count, F, Q, QuerySet
from ninja import Field, Router, Schema

from recognition import access, records
from recognition.api.base import Id, Input, Name, paged
from recognition.api.edits import ChangeOut
from recognition.curation import browsing, classes
from recognition.models import Image, ImageClass, Role
from recognition.models.curation import Change
from recognition.web import Request

router = Router(tags=["Classes"])


class ClassOut(Schema):
    id: int
    collection_id: int
    name: str
    title: str = Field(description="The title field's value, or else its name.")
    notes: str
    link: str
    image_count: int
    background: bool = Field(description="Its images show nothing of interest.")
    cover_id: int | None = Field(validation_alias="picture", description="The image that stands for it.")
    extra: dict[str, str] = Field(description="Its fields, as text.")

    @staticmethod
    def resolve_title(row: ImageClass) -> str:
        return records.title_in(row.field_values.all()) or row.name

    @staticmethod
    def resolve_extra(row: ImageClass) -> dict[str, str]:
        return records.as_extra(row.field_values.all())

    @staticmethod
    def resolve_background(row: ImageClass) -> bool:
        return row.pk == vars(row)["background_id"]


class ClassChanges(Input):
    name: Name | None = None
    notes: str | None = None
    link: str | None = None
    background: bool | None = None


class Merging(Input):
    into: Id = Field(description="The class that takes this one's images, boxes and notes.")


def _described(rows: QuerySet[ImageClass]) -> QuerySet[ImageClass]:
    searchable = Q(images__trashed_at=None, images__role=Image.Role.TRAIN)
    return (
        rows.annotate(
            image_count=Count("images", filter=searchable),
            background_id=F("collection__background_class"),
            picture=records.cover_of_class(),
        )
        .prefetch_related(records.prefetch("field_values"))
        .order_by("name")
    )


def _class(request: Request, pk: int, role: Role = Role.EDITOR) -> ImageClass:
    return access.get(request.user, _described(ImageClass.objects.all()), pk, role)


@router.get("/collections/{int:collection_id}/classes", response=list[ClassOut])
@paged
def list_classes(request: Request, collection_id: int, q: str = "") -> QuerySet[ImageClass]:
    """By name. A class is made by giving its name to an image or a box."""
    return _described(browsing.classes_matching(access.get_collection(request.user, collection_id), q))


@router.get("/classes/{int:class_id}", response=ClassOut)
def get_class(request: Request, class_id: int) -> ImageClass:
    return _class(request, class_id, Role.VIEWER)


@router.patch("/classes/{int:class_id}", response=ChangeOut)
def change_class(request: Request, class_id: int, payload: ClassChanges) -> Change:
    """What you leave out stays as it is."""
    return classes.update(_class(request, class_id), request.user, **payload.dict())


@router.post("/classes/{int:class_id}/merge", response=ChangeOut)
def merge_class(request: Request, class_id: int, payload: Merging) -> Change:
    return classes.merge(_class(request, class_id), _class(request, payload.into), request.user)


@router.delete("/classes/{int:class_id}", response=ChangeOut)
def delete_class(request: Request, class_id: int) -> Change:
    """Its images go to the trash."""
    return classes.delete(_class(request, class_id), request.user)
