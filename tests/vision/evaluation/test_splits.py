from hypothesis import given
from hypothesis import strategies as st

from recognition.vision.corpus import Example
from recognition.vision.evaluation.splits import hold_out

labelled = st.lists(st.tuples(st.none() | st.integers(1, 5), st.integers(0, 12)), max_size=60)
collections = labelled.map(lambda rows: [Example(n, *row) for n, row in enumerate(rows)])


def separate(count, classes):
    return [Example(n, n % classes, n) for n in range(count)]


@given(collections, st.integers(1, 20))
def test_every_class_keeps_a_group(examples, limit):
    tested = hold_out(examples, limit)
    training = [each for each in examples if each.group not in {each.group for each in tested}]
    assert {each.class_id for each in training} - {None} == {each.class_id for each in examples} - {None}
    assert len(tested) <= limit
    assert all(each.class_id is not None for each in tested)


def test_a_fifth_of_each_class_is_tested():
    tested = hold_out(separate(100, 4), 300)
    assert sorted(each.class_id for each in tested) == sorted([0, 1, 2, 3] * 5)


def test_a_large_collection_loses_only_what_is_tested():
    assert len(hold_out(separate(20_000, 1000), 300)) == 300


def test_a_grown_collection_is_tested_on_mostly_the_same_images():
    before, after = (set(hold_out(separate(count, 20), 300)) for count in (2000, 2100))
    assert len(before & after) > 250
