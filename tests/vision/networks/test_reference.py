"""The real weights, in whichever form this machine runs them, against PyTorch."""

import numpy as np
import pytest

from recognition.vision.classify.vectors import unit
from recognition.vision.networks.dinov2 import DINOV2
from recognition.vision.networks.siglip import SIGLIP
from recognition.vision.networks.siglip_text import embed_texts
from tests.vision.models import picture_of
from tests.vision.networks.reference import CORNER, FILE, PICTURES, TEXTS

pytestmark = pytest.mark.networks


def least_cosine(found, name):
    with np.load(FILE) as stored:
        return np.vecdot(unit(np.array(found)), unit(stored[name].astype(np.float32))).min()


def test_dinov2():
    found = [DINOV2(picture_of(picture)) for picture in PICTURES]
    rows = [(each.summary, each.patches[CORNER], each.earlier_patches.mean(axis=(0, 1))) for each in found]
    assert least_cosine(rows, "dinov2") > 0.98


def test_siglips_image_tower():
    assert least_cosine([SIGLIP.pool(SIGLIP(picture_of(each))) for each in PICTURES], "siglip") > 0.98


def test_siglips_text_tower():
    assert least_cosine(embed_texts(TEXTS), "texts") > 0.98
