import io

import numpy as np
import pytest
from PIL import Image

from recognition.pictures.decoding import decode
from recognition.pictures.fingerprint import are_copies, fingerprint, group_copies
from recognition.pictures.picture import Picture
from recognition.sample.collection import ASTRONAUT, COFFEE


def astronaut():
    return np.asarray(ASTRONAUT.open())


def coffee():
    return np.asarray(COFFEE.open())


def of(rgb):
    return fingerprint(Picture.of(np.ascontiguousarray(rgb)))


def of_copy(rgb, side, kind="JPEG", quality=70):
    image, stream = Image.fromarray(rgb), io.BytesIO()
    image.thumbnail((side, side))
    image.save(stream, kind, quality=quality)
    return fingerprint(decode(stream))


def product(colour=(200, 40, 40), label=None):
    rgb = np.full((600, 600, 3), 255, np.uint8)
    rgb[100:500, 200:400] = colour
    if label:
        rgb[280:300, 280:310] = label
    return rgb


def dim_cells(seed=0):
    rgb = np.full((512, 512, 3), 6, np.uint8)
    for x, y in np.random.default_rng(seed).integers(20, 490, (12, 2)):
        rgb[y : y + 7, x : x + 7, 1] = 60
    return rgb


def test_dark_pictures_are_told_apart_and_their_copies_found():
    prints = [of(dim_cells(seed)) for seed in range(10)] + [of_copy(dim_cells(), 256, quality=85)]
    assert list(group_copies(prints)) == [*range(10), 0]


@pytest.mark.parametrize("side, kind, quality", [(512, "JPEG", 25), (200, "WEBP", 70), (128, "JPEG", 75)])
@pytest.mark.parametrize("photo", [astronaut, coffee, product])
def test_survives_resizing_and_encoding(photo, side, kind, quality):
    assert are_copies(of(photo()), of_copy(photo(), side, kind, quality))


def test_a_shot_from_a_little_to_the_side_is_no_copy():
    assert not are_copies(of(coffee()[:, :-12]), of(coffee()[:, 12:]))


def test_another_colour_of_the_same_brightness_is_no_copy():
    assert not are_copies(of(product((200, 40, 40))), of(product((40, 120, 40))))


def test_a_small_label_makes_another_product():
    assert not are_copies(of(product()), of(product(label=(230, 200, 200))))


def test_many_copies_form_one_group():
    copies = [of_copy(coffee(), side, quality=q) for side in (128, 500) for q in range(60, 80)]
    numbers = group_copies([*copies, of(astronaut())])
    assert len(set(numbers[:-1])) == 1
    assert numbers[-1] != numbers[0]


def test_named_groups_and_copies_chain():
    prints = [of(coffee()), of_copy(coffee(), 200), of(astronaut()), of(product()), b"", b""]
    numbers = group_copies(prints, ["", "shoot", "shoot", None, "", ""])
    assert numbers[0] == numbers[1] == numbers[2]
    assert len(set(numbers)) == 4


def test_nothing_to_group():
    assert len(group_copies([])) == 0
    assert list(group_copies([b"", b""])) == [0, 1]
