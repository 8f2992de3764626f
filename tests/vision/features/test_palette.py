import numpy as np
import pytest

from recognition.pictures.picture import Picture
from recognition.vision.features.palette import PALETTE
from recognition.vision.settings import NETWORKS, TrainingSettings
from recognition.vision.stages.registry import stage_names

GREEN, YELLOW = (110, 190, 60), (200, 190, 70)


def fruit(colour, backdrop=None, exposure=1.0):
    rng = np.random.default_rng(0)
    rgb = np.kron(rng.uniform(60, 220, (12, 12, 1)), np.ones((10, 10, 3)))
    if backdrop:
        rgb[:] = backdrop
    rgb[30:90, 30:90] = colour + rng.normal(0, 6, (60, 60, 1))
    return PALETTE.vector(PALETTE.extract(Picture.of((rgb * exposure).clip(0, 255).astype(np.uint8))))


def test_dim_light_changes_far_less_than_another_colour():
    assert fruit(GREEN) @ fruit(GREEN, exposure=0.6) > 0.95
    assert fruit(GREEN) @ fruit(YELLOW) < 0.6


def test_a_studio_backdrop_does_not_count():
    assert fruit(GREEN, backdrop=(255, 255, 255)) @ fruit(GREEN, backdrop=(20, 40, 200)) > 0.99


@pytest.mark.parametrize("level", [0, 255])
def test_a_flat_picture_has_a_palette(level):
    vector = PALETTE.vector(PALETTE.extract(Picture.of(np.full((40, 50, 3), level, np.uint8))))
    assert np.linalg.norm(vector) == pytest.approx(1)


def test_it_comes_with_any_network_and_not_without():
    assert "palette" not in stage_names(TrainingSettings())
    assert "palette" in stage_names(TrainingSettings(descriptors=("sift", NETWORKS[0])))
