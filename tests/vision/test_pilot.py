from collections import Counter

import pytest

from recognition.vision.corpus import Corpus, Example
from recognition.vision.training import pilot

IMAGES = 10_000


def sampled(class_of, seed=0):
    return pilot.sample(Corpus([Example(n, class_of(n), n) for n in range(IMAGES)], None), seed).examples


def sizes(class_of):
    return Counter(example.class_id for example in sampled(class_of))


@pytest.mark.parametrize("classes", [1, 2, 200])
def test_every_class_gets_an_equal_share_of_a_full_sample(classes):
    assert sizes(lambda n: n % classes) == dict.fromkeys(range(classes), pilot.SAMPLE // classes)


def test_unlabelled_images_fill_what_the_classes_leave():
    assert sizes(lambda n: None) == {None: pilot.SAMPLE}
    assert sizes(lambda n: n % 2 if n < 10 else None) == {0: 5, 1: 5, None: pilot.SAMPLE - 10}


def test_of_too_many_classes_some_are_taken_with_enough_images_to_learn_from():
    assert Counter(sizes(lambda n: n % 1000).values()) == {pilot.PER_CLASS: pilot.SAMPLE // pilot.PER_CLASS}


def test_classes_that_can_be_tested_come_before_those_of_one_image():
    found = sizes(lambda n: n // 2 if n < 200 else n)
    assert [found[class_id] for class_id in range(100)] == [2] * 100
    assert found.total() == pilot.SAMPLE


def test_the_seed_decides_the_sample():
    assert sampled(lambda n: n % 2) == sampled(lambda n: n % 2) != sampled(lambda n: n % 2, seed=1)
