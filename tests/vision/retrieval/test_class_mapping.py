import numpy as np
import pytest

from recognition.vision.retrieval.class_mapping import ClassMapping
from recognition.vision.retrieval.index_view import NO_CLASS, IndexView
from recognition.vision.retrieval.segment import Images, Segment

MUG, CUP, NEW = 1, 2, 3
IMAGE_IDS, LEARNED = np.arange(16), np.repeat([MUG, CUP], 8)
SEGMENT = Segment(Images(IMAGE_IDS, *np.empty((3, 16, 0))), {})


def heirs_after(mugs):
    """`mugs` has the class of each image that was learned as a mug. Those past its end are deleted."""
    classes = dict(enumerate(mugs)) | dict.fromkeys(range(8, 16), CUP)
    return ClassMapping.of(IMAGE_IDS, LEARNED, IndexView.of([SEGMENT], classes))


@pytest.mark.parametrize(
    ("mugs", "first", "scores"),
    [
        pytest.param([MUG] * 8, MUG, {MUG: 5, CUP: 1}, id="unchanged"),
        pytest.param([NEW] * 8, NEW, {CUP: 1, NEW: 5}, id="relabelled"),
        pytest.param([CUP] * 8, CUP, {CUP: 5}, id="merged"),
        pytest.param([MUG] * 3 + [NEW] * 5, NEW, {MUG: 5, CUP: 1, NEW: 5}, id="split"),
        pytest.param([MUG] * 7 + [NEW], MUG, {MUG: 5, CUP: 1, NEW: 0}, id="one moved"),
        pytest.param([None] * 8, NO_CLASS, {CUP: 1, NO_CLASS: 0}, id="unlabelled"),
        pytest.param([], MUG, {CUP: 1}, id="deleted"),
    ],
)
def test_a_learned_score_goes_where_the_images_went(mugs, first, scores):
    class_mapping = heirs_after(mugs)
    inherited = class_mapping.scores(np.array([MUG, CUP]), np.array([5, 1]), missing=0)
    assert dict(zip(class_mapping.class_ids.tolist(), inherited, strict=True)) == scores
    assert class_mapping.first(MUG) == first
