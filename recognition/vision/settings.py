"""The choices that people have over training and over a search."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from recognition.vision.classify.settings import ClassifierSettings
from recognition.vision.features.base import Extractor
from recognition.vision.features.palette import PALETTE
from recognition.vision.features.registry import HEAD, descriptors
from recognition.vision.networks.weights import WEIGHTS

Scoring = Literal["signatures", "class_tfidf", "weighted_tfidf", "vocabulary_tree"]

SCORINGS: dict[Scoring, str] = {
    "signatures": "Class TF-IDF with signatures",
    "class_tfidf": "Class TF-IDF, as published",
    "weighted_tfidf": "Weighted TF-IDF, as published",
    "vocabulary_tree": "Vocabulary tree, as published",
}
SCHEMES = {"cascade": "SIFT → SURF", "sift": "SIFT alone", "surf": "SURF alone", "fused": "SIFT ⊕ SURF"}
NETWORKS = tuple(WEIGHTS)
Switch = Literal["auto", "on", "off"]
SWITCHES: dict[Switch, str] = {"auto": "Where it helps", "on": "Always", "off": "Never"}


def is_required(descriptor: str) -> bool:
    """A collection's own images are too much alike to show what these are worth on other people's photos."""
    return descriptor in (*HEAD, PALETTE.name, *NETWORKS)


class Capabilities(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    detector: Switch = Field(
        default="auto",
        title="Learn to draw boxes",
        description="It helps for kinds of things, such as animals. The same object is outlined anyway.",
    )
    early_exit: Switch = Field(
        default="auto",
        title="Stop once sure",
        description="Skipping the later stages is quicker, but look-alikes may need them.",
    )
    mirror: Switch = Field(
        default="auto",
        title="Try the mirror image",
        description="Finds an object that a front camera has flipped.",
    )


class TrainingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    descriptors: tuple[str, ...] = Field(
        default_factory=lambda: tuple(name for name in descriptors() if name not in NETWORKS),
        title="Descriptors",
        description="The kinds of detail to try. Besides SIFT, SURF and networks, only helpful ones stay.",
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
    capabilities: Capabilities = Field(
        default=Capabilities(), title="Capabilities", description="What a search does besides naming."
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

    @property
    def candidate_extractors(self) -> list[Extractor]:
        """A network brings the palette along. Beside one, the further trees mostly learn backgrounds.

        An admin may still pick some of those.
        """
        chosen = [descriptors()[name] for name in self.descriptors]
        if set(NETWORKS).isdisjoint(self.descriptors):
            return chosen
        if set(descriptors()).difference(HEAD, NETWORKS) <= set(self.descriptors):
            chosen = [each for each in chosen if is_required(each.name)]
        return [*chosen, PALETTE]

    def without(self, *descriptors: str) -> TrainingSettings:
        kept = tuple(name for name in self.descriptors if name not in descriptors)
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
