"""Train and test splits. They are deterministic, so that versions can be compared."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from recognition.vision.corpus import Example

TEST_SHARE = 0.2
MAX_TESTED_PER_GROUP = 10


def seeded_hash(number: int, seed: str = "") -> bytes:
    """A sort key as good as random, which stays the same whatever else joins the collection."""
    return hashlib.blake2b(f"{seed}{number}".encode(), digest_size=8).digest()


def hold_out(examples: Sequence[Example], limit: int) -> list[Example]:
    """The images to test: a fifth of each class's groups, until `limit` images are tested.

    Every class keeps one group. Train on the groups that have no tested image.
    """
    members = defaultdict(list)
    for example in sorted(examples, key=lambda each: each.image_id):
        if example.class_id is not None:
            members[example.group].append(example)
    classes = {group: {each.class_id for each in images} for group, images in members.items()}
    left = Counter(class_id for of_group in classes.values() for class_id in of_group)
    tested: list[Example] = []
    for group in _candidates(members):
        if len(tested) < limit and all(left[class_id] > 1 for class_id in classes[group]):
            left.subtract(classes[group])
            tested += _some_of_each_class(members[group])
    return tested[:limit]


def _candidates(members: dict[int, list[Example]]) -> list[int]:
    by_class: defaultdict[int | None, list[int]] = defaultdict(list)
    for group in sorted(members, key=lambda group: seeded_hash(members[group][0].image_id)):
        for class_id in {each.class_id for each in members[group]}:
            by_class[class_id].append(group)
    chosen = {
        group for groups in by_class.values() for group in groups[: max(1, round(TEST_SHARE * len(groups)))]
    }
    return sorted(chosen, key=lambda group: seeded_hash(members[group][0].image_id, "order"))


def _some_of_each_class(images: list[Example]) -> list[Example]:
    by_class = defaultdict(list)
    for image in sorted(images, key=lambda each: seeded_hash(each.image_id)):
        by_class[image.class_id].append(image)
    return [image for of_class in by_class.values() for image in of_class[:MAX_TESTED_PER_GROUP]]
