"""What the cascade asks of a stage."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from recognition.vision.corpus import Corpus, Progress
from recognition.vision.features.base import Extractor
from recognition.vision.retrieval.segment import Index
from recognition.vision.settings import TrainingSettings

if TYPE_CHECKING:
    from recognition.vision.cascade.evidence import Evidence


Cues = dict[str, np.ndarray]
"""By name, a number for each subject that means the same in any collection. Higher is likelier."""


class Prior(NamedTuple):
    """What a cue's weight is believed to be before any trial."""

    mean: float
    deviation: float


class Stage(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def cost(self) -> float:
        """Rough milliseconds for a photo. Cheap stages run first."""

    @property
    def extractors(self) -> Sequence[Extractor]:
        """What `index` reads of each image."""

    @property
    def priors(self) -> Mapping[str, Prior]:
        """One for each of its cues."""

    @property
    def facts(self) -> dict[str, Any]:
        """What the page of a version says about it."""

    @classmethod
    def fit(cls, name: str, corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Stage | None:
        """None if the corpus has too little to learn from."""

    def index(self, corpus: Corpus, progress: Progress) -> Index | None:
        """None if the stage keeps nothing about each image."""

    def cues(self, evidence: Evidence) -> Cues:
        """Runs the stage on the query. It may add to the evidence's image scores and matches too."""

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Stage: ...


def only[S](kind: type[S], stages: Iterable[Stage]) -> list[S]:
    """For the published schemes, which are defined on trees alone."""
    return [stage for stage in stages if isinstance(stage, kind)]
