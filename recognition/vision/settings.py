"""The choices that people have over training and over a search."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.features.registry import HEAD, descriptors

Scoring = Literal["signatures", "class_tfidf", "weighted_tfidf", "vocabulary_tree"]

SCORINGS: dict[Scoring, str] = {
    "signatures": "Class TF-IDF with signatures",
    "class_tfidf": "Class TF-IDF, as published",
    "weighted_tfidf": "Weighted TF-IDF, as published",
    "vocabulary_tree": "Vocabulary tree, as published",
}
SCHEMES = {"cascade": "SIFT → SURF", "sift": "SIFT alone", "surf": "SURF alone", "fused": "SIFT ⊕ SURF"}
OPTIONAL_DESCRIPTORS = ("learned",)


def is_always_kept(descriptor: str) -> bool:
    """The head of the cascade, and what an admin has installed on purpose, need not prove that they pay."""
    return descriptor in HEAD + OPTIONAL_DESCRIPTORS


class TrainingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    descriptors: tuple[str, ...] = Field(
        default_factory=lambda: tuple(name for name in descriptors() if name not in OPTIONAL_DESCRIPTORS),
        title="Descriptors",
        description="The kinds of detail to try. Besides SIFT and SURF, only those that help are kept.",
    )
    branching: int = Field(
        default=16, ge=2, le=64, title="Branches", description="How many ways each node of a tree splits."
    )
    depth: int = Field(
        default=6, ge=1, le=20, title="Tree depth", description="The most levels that a tree may have."
    )
    min_members: int = Field(
        default=0,
        ge=0,
        le=100_000,
        title="Smallest node to split",
        description="A node with fewer features stays a leaf. With 0, this follows the collection's size.",
    )
    scoring: Scoring = Field(
        default="signatures",
        title="Scoring",
        description="How a tree's votes become class scores. Signatures are far more accurate.",
    )
    classifier: ClassifierSettings = Field(
        default=ClassifierSettings.model_validate({}),
        title="Classifier",
        description="Recognizes new examples of a kind of thing.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        le=1_000_000,
        title="Random seed",
        description="The same images, settings and seed give the same model.",
    )

    @field_validator("descriptors")
    @classmethod
    def _in_cascade_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := sorted(set(names) - descriptors().keys()):
            raise ValueError(
                f"There is no descriptor {unknown[0]!r}. Choose from {', '.join(descriptors())}."
            )
        if not names:
            raise ValueError("Choose at least one descriptor.")
        return tuple(name for name in descriptors() if name in names)

    def without(self, descriptor: str) -> "TrainingSettings":
        kept = tuple(name for name in self.descriptors if name != descriptor)
        return self.model_validate({**dict(self), "descriptors": kept})


class SearchOptions(BaseModel):
    """`scheme` is one of `SCHEMES`, or the name of any one tree that the model has.

    `trees` makes "cascade" and "fused" run on that ordered list, in place of SIFT and SURF.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    top: int = Field(default=10, ge=1)
    scheme: str = "cascade"
    trees: tuple[str, ...] = ()
    scoring: Scoring | None = None
    pyramid_levels: int | None = Field(default=None, ge=1, le=6)
    threshold: float | None = Field(default=None, ge=0, le=1)
