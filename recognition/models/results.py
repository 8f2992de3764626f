"""The result of a search, as pages, the API, commands and the history share it."""

from collections import Counter
from itertools import chain
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

Area = tuple[float, float, float, float]
"""x1, y1, x2, y2 as fractions of the upright picture's width and height."""


def as_area(corners: Any) -> Area | None:
    """None unless `corners` is four numbers that make a rectangle inside the picture."""
    match corners:
        case [x1, y1, x2, y2] if all(isinstance(value, int | float) for value in corners):
            return (x1, y1, x2, y2) if 0 <= x1 < x2 <= 1 and 0 <= y1 < y2 <= 1 else None
    return None


NO_MATCH_MESSAGES = {
    "blank": "The picture is blank, or has too little detail to recognize.",
    "tiny": "The picture is too small to recognize. Try a larger one.",
    "unconvincing": "Nothing in this collection is a convincing match.",
    "ambiguous": "The picture fits two or more classes about as well. They are the first guesses below.",
    "filtered": "The best match is something that your words or filters leave out.",
    "words": "Words list what fits them, and name no match.",
    "background": "The picture looks like background, with nothing of interest in it.",
}


def told_apart(titles: dict[str, str]) -> list[str]:
    """The title of each class name. Titles that are the same get the names too."""
    uses = Counter(titles.values())
    return [f"{title} ({name})" if uses[title] > 1 else title for name, title in titles.items()]


class Schema(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    def as_json(self) -> dict[str, Any]:
        """Optional keys that were never set are left out."""
        return self.model_dump(mode="json", exclude_unset=True)


class Named(Schema):
    id: int
    name: str


class Titled(Schema):
    title: str = Field(default="", description="The title field's value, or else the class's name, or empty.")


class Described(Titled):
    extra: dict[str, Any] = Field(
        default={}, description="Its fields, as text. An image inherits its class's."
    )


class LegendEntry(Named, Titled):
    pass


class PublicClass(Described):
    name: str
    score: float
    notes: str
    link: str


class FoundClass(PublicClass):
    id: int
    cover_id: int | None = Field(default=None, description="The image that stands for the class.")
    deleted: bool = Field(default=False, exclude=True)


class Labelled(Titled):
    class_name: str | None = Field(validation_alias="class", serialization_alias="class")
    score: float


class PublicImage(Labelled, Described):
    thumbnail: str = Field(description="An address that works for an hour, with no token.")


class FoundImage(Labelled, Described):
    id: int
    name: str = Field(description="The file's name as imported.")
    class_id: int | None
    inliers: int = Field(description="Points that agree geometrically.")
    width: int
    height: int


class PublicRegion(Labelled):
    box: list[float] = Field(description="x1, y1, x2, y2 in pixels of the upright, full-size query.")
    polygon: list[list[float]]


class FoundRegion(PublicRegion):
    class_id: int | None
    image_id: int | None

    def area(self, size: tuple[int, int]) -> list[float]:
        """`box` as fractions of a picture of this size."""
        return [round(min(max(at / side, 0), 1), 4) for at, side in zip(self.box, size * 2, strict=True)]


class Count(Titled):
    """How often one thing is in the photo: a class, or else an image that has none."""

    name: str = Field(description="The class, or else the image.")
    class_id: int | None
    image_id: int | None = Field(description="Only for an image that has no class.")
    count: int
    regions: list[int] = Field(description="Their places in `regions`, from 0.")


class FoundBarcode(Schema):
    text: str
    format: str = Field(description="Such as `EAN-13` or `QR Code`.")
    known: bool = Field(description="Whether a class has this code.")
    decided: bool = Field(description="Whether it settled the answer.")


class HeatMap(Schema):
    box: list[float]
    cells: list[list[float]]


class LabelMap(Schema):
    box: list[float]
    cells: list[list[int]] = Field(description="Class ids.")
    classes: list[LegendEntry]


class Verdict(Schema):
    match: str | None = Field(description="The class. Null if nothing convinces, or the image has no class.")
    match_title: str = Field(default="", description="The match's title, or else `match`, or empty.")
    matched: bool
    confidence: float
    decided_by: Literal["picture", "barcode"] = "picture"
    reason: str | None = Field(description="Why there is no match.")
    size: tuple[int, int] = Field(description="The query's width and height.")


class PublicResult(Verdict):
    """What a visitor with no account is shown."""

    classes: list[PublicClass]
    images: list[PublicImage]
    regions: list[PublicRegion]
    match_extra: dict[str, Any] = Field(default={}, exclude=True)


class SearchResult(Verdict):
    # The version of the stored form. Results that were stored without one are format 1.
    format: Literal[1] = Field(default=1, exclude=True)
    match_class_id: int | None
    match_image: Named | None
    calibrated: bool = Field(description="False if scores are shares of the vote.")
    message: str
    classes: list[FoundClass] = Field(description="Best first, even with no match.")
    candidates: list[str] = Field(default=[], description="With `ambiguous`, the classes that it is one of.")
    images: list[FoundImage]
    regions: list[FoundRegion]
    barcodes: list[FoundBarcode] = Field(default=[], description="Read only if the collection has codes.")
    stages: list[str] = Field(description="Those that ran, in order.")
    seconds: dict[str, float]
    area: Area | None
    version: int = Field(description="The number of the model version that answered.")
    heat_map: HeatMap | None = Field(default=None, description="Only for a search that is kept.")
    label_map: LabelMap | None = Field(default=None, description="Only for a search that is kept.")

    @computed_field(description="The regions by class: the match first, then the most frequent.")  # type: ignore[prop-decorator]
    @property
    def counts(self) -> list[Count]:
        places: dict[tuple[int | None, int | None], list[int]] = {}
        for place, region in enumerate(self.regions):
            thing = (region.class_id, None if region.class_id else region.image_id)
            places.setdefault(thing, []).append(place)
        names: dict[int | None, str] = {image.id: image.name for image in self.images}
        counts = [
            Count(
                title=self.regions[found[0]].title,
                name=self.regions[found[0]].class_name or names.get(image_id, "Unlabelled"),
                class_id=class_id,
                image_id=image_id,
                count=len(found),
                regions=found,
            )
            for (class_id, image_id), found in places.items()
        ]
        match = self.match or (self.match_image.name if self.match_image else "")
        return sorted(counts, key=lambda each: (each.name != match, -each.count))

    @property
    def match_name(self) -> str:
        """What people are told: the match's title, or else the name of its class or its image."""
        return self.match_title or self.match or (self.match_image.name if self.match_image else "")

    @property
    def match_extra(self) -> dict[str, Any]:
        """The values of the match's closest image, or else of its class."""
        images = (each.extra for each in self.images if each.class_id == self.match_class_id)
        classes = (each.extra for each in self.classes if each.id == self.match_class_id)
        return next(chain(images, classes), {})

    @property
    def candidate_titles(self) -> list[str]:
        titles = {each.name: each.title for each in self.classes}
        return told_apart({name: titles.get(name) or name for name in self.candidates})

    def class_ids(self) -> set[int]:
        legend = self.label_map.classes if self.label_map else []
        labelled = (each.class_id for part in (self.images, self.regions) for each in part)
        listed = (each.id for part in (self.classes, legend) for each in part)
        return {pk for pk in (self.match_class_id, *labelled, *listed) if pk}

    def image_ids(self) -> set[int]:
        outlined = (region.image_id for region in self.regions)
        match = self.match_image.id if self.match_image else None
        return {pk for pk in (match, *outlined, *(each.id for each in self.images)) if pk}
