"""One contract, run over every descriptor."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features, root_bytes
from recognition.vision.features.covariance import Covariance
from recognition.vision.features.hog import Hog
from recognition.vision.features.registry import descriptors
from recognition.vision.features.sift import Sift
from recognition.vision.features.swatches import MARGINS
from recognition.vision.settings import TrainingSettings
from tests.pictures import textured
from tests.vision.models import picture_of


@pytest.fixture(params=TrainingSettings().descriptors)
def extractor(request):
    return descriptors()[request.param]


def test_the_cascade_begins_with_sift_and_surf_and_goes_on_from_cheap_to_costly():
    names = list(descriptors())
    costs = [descriptors()[name].cost for name in names[2:]]
    assert names[:2] == ["sift", "surf"]
    assert costs == sorted(costs)
    assert {"hog", "daisy", "covariance", "colour"} <= set(names)


def test_features_lie_in_the_picture_and_survive_the_cache(extractor):
    features = extractor.extract(picture_of(textured(0)))
    again = Features.from_bytes(features.to_bytes())
    assert len(features) > 100
    assert features.extent == again.extent == pytest.approx((1, 0.75), abs=0.01)
    assert (features.frames[:, :2] >= 0).all() and (features.frames[:, :2] <= features.extent).all()
    assert again.descriptors.dtype == np.uint8
    assert np.array_equal(again.descriptors, features.descriptors)
    assert np.array_equal(again.frames, features.frames)


@pytest.mark.parametrize("size", [(1, 1), (640, 1), (3, 500), (64, 64)])
def test_flat_and_thin_pictures_give_descriptors_of_the_usual_length(extractor, size):
    features = extractor.extract(picture_of(Image.new("RGB", size, "teal")))
    assert features.descriptors.shape == (
        len(features),
        extractor.extract(picture_of(textured(0))).descriptors.shape[1],
    )


def test_a_dimmer_copy_is_nearer_than_another_picture(extractor):
    first, dimmer, other = (
        extractor.extract(picture_of(image)).descriptors
        for image in (textured(0), textured(0).point(lambda level: level * 0.9), textured(1))
    )

    def distance(descriptors):
        return np.median([match.distance for match in cv2.BFMatcher().match(first, descriptors)])

    assert distance(dimmer) < 0.7 * distance(other)


def test_root_bytes_are_square_roots_of_shares():
    # Shares of 1/16, 1/100 and the rest; 512 √share is 128, 51.2 and past the cap.
    assert root_bytes(np.array([[25.0, 4, 371]])).tolist() == [[128, 51, 255]]


def test_hog_puts_a_horizontal_ramp_in_its_first_bin():
    ramp = np.broadcast_to(np.arange(160, dtype=np.uint8)[None, :, None], (160, 160, 3))
    cells = Hog(sides=(160,)).extract(Picture.of(ramp.copy())).descriptors.reshape(-1, 9, 9)
    assert cells[..., 0].min() > 100
    assert cells[..., 1:].max() == 0


def test_covariance_of_a_flat_patch_is_that_of_its_positions():
    # The positions 0..15 vary by 21.25 · 256/255; 20 ln(1 + 21.33) is 62.1.
    descriptor = Covariance().extract(picture_of(Image.new("RGB", (200, 200), "teal"))).descriptors[0]
    matrix = np.zeros((9, 9), int)
    matrix[np.triu_indices(9)] = descriptor
    assert np.diag(matrix).tolist() == [62, 62, 0, 0, 0, 0, 0, 0, 0]
    assert set(matrix[np.triu_indices(9, 1)]) == {128}


def test_mirrored_sift_equals_sift_of_the_mirror_image():
    picture = picture_of(textured(3, (256, 192)))
    derived, extracted = Sift().mirrored(Sift().extract(picture)), Sift().extract(picture.mirrored())
    twins = [
        match
        for match in cv2.BFMatcher().match(derived.descriptors, extracted.descriptors)
        if match.distance < 10
    ]
    ours, theirs = np.array([(match.queryIdx, match.trainIdx) for match in twins]).T
    assert len(twins) > len(derived) / 2
    assert np.median(np.abs(derived.frames[ours] - extracted.frames[theirs]), axis=0).max() < 0.002


def test_white_margins_are_measured_and_other_borders_are_not():
    def box(fill):
        framed = ImageOps.expand(textured(0, (153, 204)), (51, 0, 51, 51), fill)
        return MARGINS.extract(picture_of(framed)).descriptors[0].tolist()

    assert box("white") == [51, 0, 204, 204]
    assert box("skyblue") == [0, 0, 255, 255]


def test_stored_features_that_are_cut_short_anywhere_are_refused():
    whole = Features(np.ones((3, 4), np.float32), np.ones((3, 8), np.uint8), (1, 0.75)).to_bytes()
    for length in range(len(whole)):
        with pytest.raises(ValueError, match=r"buffer|reshape"):
            Features.from_bytes(whole[:length])
