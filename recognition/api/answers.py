"""A search's answer, for the reference. Answers are sent just as the search gives them."""

from typing import Any

from pydantic import BaseModel, Field


class PublicClass(BaseModel):
    name: str
    score: float
    notes: str
    link: str


class FoundClass(PublicClass):
    id: int


class Scored(BaseModel):
    class_name: str | None = Field(alias="class")
    score: float


class PublicImage(Scored):
    thumbnail: str = Field(description="An address that works for an hour, with no token.")


class FoundImage(Scored):
    id: int
    name: str = Field(description="The file's name as imported.")
    class_id: int | None
    inliers: int = Field(description="Points that agree geometrically.")
    width: int
    height: int
    extra: dict[str, Any] = Field(description="Imported columns.")


class PublicRegion(Scored):
    box: list[float] = Field(description="x1, y1, x2, y2 in pixels of the upright, full-size query.")
    polygon: list[list[float]]


class Region(PublicRegion):
    class_id: int | None
    image_id: int | None


class Verdict(BaseModel):
    match: str | None = Field(description="The class. Null if nothing convinces, or the image has no class.")
    matched: bool
    confidence: float
    reason: str | None = Field(description="Why there is no match.")
    size: list[int] = Field(description="The query's width and height.")


class PublicAnswer(Verdict):
    classes: list[PublicClass]
    images: list[PublicImage]
    regions: list[PublicRegion]


class MatchImage(BaseModel):
    id: int
    name: str


class Answer(Verdict):
    search_id: str | None = Field(None, description="Only for a search that is kept.")
    match_class_id: int | None
    match_image: MatchImage | None
    message: str
    classes: list[FoundClass] = Field(description="Best first, even with no match.")
    candidates: list[str] = Field(
        [], description="If the reason is `ambiguous`, the classes that it is one of."
    )
    images: list[FoundImage]
    regions: list[Region]
    stages: list[str] = Field(description="Those that ran, in order.")
    seconds: dict[str, float]
    area: list[float] | None
    version: int
