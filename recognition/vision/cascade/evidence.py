"""What the stages have found out about one query so far."""

from dataclasses import dataclass, field

import numpy as np

from recognition.vision.cascade.matches import VerifiedMatch, verify_shortlist
from recognition.vision.cascade.query import Query
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.settings import Scoring
from recognition.vision.stages.base import Cues, Stage
from recognition.vision.stages.tree import KeypointStage


@dataclass(eq=False)
class Evidence:
    """Grows as stages are added. `image_scores` has, for each row, how like the query that image is.

    `as_unknown` says that the query is a stored image whose whole class has been left out.
    """

    query: Query
    index_view: IndexView
    scoring: Scoring
    as_unknown: bool = False
    cues: Cues = field(default_factory=dict)
    matches: list[VerifiedMatch] = field(default_factory=list)
    keypoint_stages: list[KeypointStage] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.image_scores = np.zeros(len(self.index_view.owners))

    def add(self, stage: Stage) -> Cues:
        """Runs `stage`, and returns the cues that it adds or renews."""
        cues = stage.cues(self)
        self.cues |= cues
        return cues

    def verify_with(self, *stages: KeypointStage) -> None:
        """Verifies the best images again, with these stages' points beside the earlier ones'."""
        self.keypoint_stages += stages
        if self.keypoint_stages:
            self.matches = verify_shortlist(
                self.query, self.keypoint_stages, self.index_view, self.image_scores
            )
