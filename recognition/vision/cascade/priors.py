"""The weights that cues have before a collection's own trials move them.

`python -m benchmarks.priors` writes the table, from trials on varied sets.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from recognition.vision.stages.base import Prior, Stage

TABLE = Path(__file__).with_name("priors.json")
NONE = "none"
NONE_PRIOR = Prior(4.8, 1.0)

Situation = Literal["large", "small", "studio", "unlabelled"]
"""What a subject is: a class of many photos, of a few, or of studio pictures, or an unlabelled image."""


class Priors(NamedTuple):
    """For the cues in `names`, and last for the logit of "none of them"."""

    names: list[str]
    means: np.ndarray
    deviations: np.ndarray


def declared(stages: Sequence[Stage]) -> Priors:
    """What the stages say of their own cues."""
    priors = {name: prior for stage in stages for name, prior in stage.priors.items()}
    kinds = [name.rpartition(".")[2] for name in priors]
    means, deviations = np.array([*priors.values(), NONE_PRIOR]).T
    # Stages of one kind repeat much of what the others say.
    return Priors(list(priors), means / [*(math.sqrt(kinds.count(kind)) for kind in kinds), 1], deviations)


def priors_of(stages: Sequence[Stage], situation: Situation) -> Priors:
    """From the table, where it knows the stages. Others count for half of what they would alone."""
    names, means, deviations = declared(stages)
    table = _table()[situation]
    if row := table.get("+".join(stage.name for stage in stages if stage.name in table)):
        means = np.array([row.get(name, mean / 2) for name, mean in zip([*names, NONE], means, strict=True)])
    return Priors(names, means, deviations)


@cache
def _table() -> dict[Situation, dict[str, dict[str, float]]]:
    return json.loads(TABLE.read_text(encoding="utf-8"))
