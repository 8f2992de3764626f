"""The gallery against linear discriminant analysis, written out plainly."""

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power

from recognition.vision.classify.vectors import unit
from recognition.vision.features.base import ZERO, signed_bytes
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.retrieval.segment import Images, Segment
from recognition.vision.retrieval.vectors import Vectors
from recognition.vision.stages import gallery
from recognition.vision.stages.gallery import Gallery

RNG = np.random.default_rng(0)
DEPTH = 24
LABELS = np.repeat(np.arange(5), [30, 20, 8, 2, 1])
CENTRES = unit(RNG.normal(size=(5, DEPTH)))
# What changes most within every class, as a background does.
NUISANCE = unit(RNG.normal(size=DEPTH))
STORED = signed_bytes(
    CENTRES[LABELS] + RNG.normal(0, 0.05, (len(LABELS), DEPTH)) + RNG.normal(size=(len(LABELS), 1)) * NUISANCE
)
NOT_STAGED = np.empty((0, DEPTH), np.float32)


def catalog_of(stored=STORED, labels=LABELS):
    images = Images(np.arange(len(stored)), *np.empty((3, len(stored), 0)))
    return IndexView.of([Segment(images, {"network": Vectors(stored)})], dict(enumerate(labels.tolist())))


def cosines(query, index_view, synthetic=NOT_STAGED):
    return Gallery.of(index_view, "network", synthetic).cosines(unit(query).astype(np.float32), index_view)


def plain_cosines(query, synthetic):
    points = unit(STORED - float(ZERO))
    means = np.array([points[label == LABELS].mean(axis=0) for label in range(5)])
    residuals = points - means[LABELS]
    scatter = residuals.T @ residuals + gallery.SYNTHETIC_WEIGHT * synthetic.T @ synthetic
    scatter += gallery.SHRINKAGE * (scatter.trace() + gallery.USUAL_SCATTER) / DEPTH * np.eye(DEPTH)
    origin = means.sum(axis=0) / (len(means) + gallery.SUBJECTS_FOR_HALF_THE_MEAN)
    root = fractional_matrix_power(scatter, -0.5).real
    rows, asked = (unit((each - origin) @ root) for each in (points, unit(query)))
    return rows @ asked, unit(np.array([rows[label == LABELS].sum(axis=0) for label in range(5)])) @ asked


@pytest.mark.parametrize(
    "synthetic", [NOT_STAGED, RNG.normal(0, 0.4, (10, DEPTH))], ids=["plain", "synthetic"]
)
def test_its_cosines_are_those_of_the_plain_method(synthetic):
    for query in CENTRES + NUISANCE:
        for found, expected in zip(
            cosines(query, catalog_of(), synthetic), plain_cosines(query, synthetic), strict=True
        ):
            np.testing.assert_allclose(found, expected, atol=0.01)


def test_what_varies_within_classes_does_not_choose_the_class():
    stored, labels = np.vstack([STORED, signed_bytes(CENTRES[3] + 2 * NUISANCE)]), np.append(LABELS, 3)
    query = CENTRES[4] + 2 * NUISANCE
    assert labels[Vectors(stored).cosines(query).argmax()] != 4
    assert cosines(query, catalog_of(stored, labels))[1].argmax() == 4


def test_an_image_that_is_held_out_counts_for_nothing():
    held = np.arange(len(LABELS)) % 4 == 1
    masked, absent = catalog_of().unfitted_to(held).without(held), catalog_of(STORED[~held], LABELS[~held])
    np.testing.assert_allclose(cosines(CENTRES[0], masked)[1], cosines(CENTRES[0], absent)[1], atol=1e-4)
