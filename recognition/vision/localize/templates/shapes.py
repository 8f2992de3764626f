"""Learns a class's templates: one for each range of shapes that its boxes take."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recognition.vision.localize.boxes import aspects
from recognition.vision.localize.templates.discovery import Instance, cells_of, common_shape
from recognition.vision.localize.templates.scanning import Template, mirror
from recognition.vision.localize.templates.whitening import Whitener

MAX_SHAPES = 3
SHAPE_STEP = 1.35
"""The ratio of aspects that one template spans."""
FACING_ROUNDS = 3


class TemplateSamples(NamedTuple):
    """`cells` has every instance as the template sees it, and `whitened` the same times the precision."""

    label: int
    groups: np.ndarray
    cells: np.ndarray
    whitened: np.ndarray

    def template(self, without_group: int | None = None) -> Template:
        """Scaled so that scores are in standard deviations of the score of any window."""
        kept = self.groups != without_group
        weights = self.whitened[kept].sum(axis=0)
        spread = math.sqrt(max(np.vdot(weights, self.cells[kept].sum(axis=0)), 1e-9))
        return Template(weights / spread, self.label)


def face_one_way(instances: Sequence[Instance], whitener: Whitener) -> list[Instance]:
    """Mirrors each instance that then looks more like the others."""
    cells = cells_of(instances, common_shape(instances), whitener)
    lopsided = (cells - mirror(cells)).reshape(len(cells), -1)
    agreement = lopsided @ whitener.solve(cells - mirror(cells)).reshape(len(cells), -1).T
    np.fill_diagonal(agreement, 0)
    signs = np.ones(len(cells))
    for row in np.tile(np.arange(len(cells)), FACING_ROUNDS):
        signs[row] = 1 if agreement[row] @ signs >= 0 else -1
    return [
        each._replace(mirrored=each.mirrored != (sign < 0))
        for each, sign in zip(instances, signs, strict=True)
    ]


def learn(
    label: int, instances: Sequence[Instance], groups: np.ndarray, whitener: Whitener
) -> list[TemplateSamples]:
    """Each shape learns from all instances, stretched to it: a class rarely has enough to share out."""
    ratios = np.array([aspects(each.box, each.grey.shape) for each in instances])
    narrow, wide = np.quantile(ratios, [0.1, 0.9])
    count = min(max(math.ceil(math.log(wide / narrow, SHAPE_STEP)), 1), MAX_SHAPES)
    parts = np.array_split(np.argsort(ratios), min(count, len(ratios)))
    shapes = sorted({common_shape([instances[row] for row in part]) for part in parts})
    stacks = (cells_of(instances, shape, whitener) for shape in shapes)
    return [TemplateSamples(label, groups, cells, whitener.solve(cells)) for cells in stacks]
