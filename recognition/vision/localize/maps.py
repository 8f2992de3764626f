"""The label map and the heat map of an answer. Both are drawn from its regions, so all three agree."""

from collections.abc import Sequence

import cv2
import numpy as np

from recognition.vision.answer import LabelMap, Region
from recognition.vision.localize.pyramid import NOTHING

SIDE = 64
# Patches that look like a thing, where no region was sure enough, glow this much at most.
OUTSIDE_REGIONS = 0.3


def maps(
    regions: Sequence[Region], size: tuple[int, int], foreground: np.ndarray | None
) -> tuple[LabelMap, np.ndarray]:
    """`foreground` is the patches' own map, from 0 to 1. Within a detector's box, only that is labelled."""
    columns, rows = (max(1, round(SIDE * side / max(size))) for side in size)
    on_a_thing = np.ones((rows, columns)) if foreground is None else cv2.resize(foreground, (columns, rows))
    cells = np.full((rows, columns), NOTHING)
    heat = np.zeros_like(on_a_thing) if foreground is None else OUTSIDE_REGIONS * on_a_thing
    # A small thing before a large one stays in sight.
    for region in sorted(regions, key=lambda each: -cv2.contourArea(np.array(each.polygon, np.float32))):
        points = np.rint(np.divide(region.polygon, size) * (columns, rows) - 0.5).astype(np.int32)
        inside = cv2.fillConvexPoly(np.zeros((rows, columns), np.uint8), points, 1) > 0
        strength = on_a_thing / (on_a_thing[inside].max(initial=0) + 1e-6) if region.image_id is None else 1
        heat = np.maximum(heat, inside * strength * region.score)
        if region.class_id is not None:
            cells[inside & (strength >= 0.5)] = region.class_id
    return LabelMap(cells), heat.astype(np.float32)
