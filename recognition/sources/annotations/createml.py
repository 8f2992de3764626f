"""Apple's Create ML: a JSON list of images, whose boxes are given in pixels by their centre and size."""

from collections.abc import Iterator

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, TypeAdapter

from recognition.sources.annotations.annotated import Annotated, ellipse


class _Place(BaseModel):
    x: FiniteFloat
    y: FiniteFloat
    width: FiniteFloat
    height: FiniteFloat


class _Object(BaseModel):
    label: str
    coordinates: _Place


class _Image(BaseModel):
    image: str = Field(validation_alias=AliasChoices("image", "imagefilename"))
    objects: list[_Object] = Field(validation_alias=AliasChoices("annotations", "annotation"))


def is_createml(text: str) -> bool:
    return text.lstrip().startswith("[") and all(
        key in text for key in ('"coordinates"', '"label"', '"image')
    )


def read_createml(text: str) -> Iterator[Annotated]:
    for listed in TypeAdapter(list[_Image]).validate_json(text):
        image = Annotated(listed.image)
        for each in listed.objects:
            at = each.coordinates
            image.outline(each.label, ellipse((at.x, at.y), at.width / 2, at.height / 2))
        yield image
