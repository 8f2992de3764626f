"""Pairs test queries with a model that was not trained on them."""

import shutil
from collections import Counter
from collections.abc import Collection as Ids
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.conf import settings as site

from recognition import networks
from recognition.errors import UserError
from recognition.models import ModelVersion
from recognition.models.reports import Source
from recognition.reports import queries
from recognition.reports.queries import LabelledQuery, SuppliedQuery
from recognition.sources.archives import OpenZips
from recognition.storage import features, folders, loaded
from recognition.storage.corpus import class_names, corpus_of
from recognition.storage.features import StoredImages
from recognition.text import counted
from recognition.vision import (
    Corpus,
    CrossValidator,
    Example,
    Model,
    Progress,
    Recognizer,
    hold_out,
    part_of,
    seeded_hash,
    train,
    training_extractors,
)

NO_LABELS = "No image has a label, so there is no right answer to check a search against."
NO_SECOND_PHOTO = (
    "Testing takes two unrelated photos of a class: one to learn from and one to search with. "
    "No class has two, since copies of a picture, and images of one group, count as one."
)


@dataclass(frozen=True)
class Limits:
    """The most images of each kind that a report searches with. None is all."""

    held_out: int
    simulated: int
    test_set: int | None = None
    labels: int | None = None


SHORT = Limits(held_out=1000, simulated=120, test_set=1000, labels=5000)
THOROUGH = Limits(held_out=5000, simulated=1000)


@dataclass(frozen=True)
class Split:
    """`recognizer` learned from `corpus`. With no queries, `method` says why."""

    source: Source
    method: str
    recognizer: Recognizer
    corpus: Corpus
    queries: list[LabelledQuery] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def class_sizes(self) -> Counter[int]:
        classes = (example.class_id for example in self.corpus.examples)
        return Counter(each for each in classes if each is not None and each != self.corpus.background_class)


class Evaluator(ExitStack):
    """Makes splits for one version. Closing it deletes the models that it trained."""

    def __init__(self, version: ModelVersion) -> None:
        super().__init__()
        self.version, self.collection = version, version.collection
        self.model = loaded.model(version.folder)
        self.learned = set(self.model.image_ids.tolist())
        self.recognizer = loaded.recognizer(version)
        trusted = set(self.collection.images.ground_truth().values_list("pk", flat=True))
        corpus = corpus_of(self.collection, only=trusted & set(self.recognizer.index_view.image_ids.tolist()))
        self.corpus = replace(corpus, class_names=class_names(self.collection))
        self.settings = self.model.settings.without(*networks.unavailable())

    def cross_validator(self) -> CrossValidator:
        """It cannot find images that the model labelled, since those would hand the tested labels back."""
        labels = {each.image_id: each.class_id for each in self.corpus.examples}
        return CrossValidator(loaded.recognizer(self.version, labels), self.corpus)

    @property
    def has_boxes(self) -> bool:
        return any(each.boxes for each in self.corpus.examples)

    def supplied(self, limit: int | None, progress: Progress, folder: str = "") -> Split:
        """The folder's images, or else the test set's, of which there may be none."""
        return self._of_folder(Path(folder), progress) if folder else self._of_test_set(limit)

    def retrained(self, limit: int, progress: Progress, boxed_only: bool = False) -> Split:
        """Sets images aside, and trains a second model with the version's settings on the rest."""
        examples = self._readable(self.learned, part_of(progress, 0, 0.05))
        if boxed_only:
            candidates = [replace(each, class_id=each.boxes[0].class_id) for each in examples if each.boxes]
        else:
            candidates = [each for each in examples if each.class_id is not None]
        tested = hold_out(candidates, limit)
        classes = {each.class_id for each in candidates} - {self.corpus.background_class}
        if not any(each.class_id in classes for each in tested):
            return Split(Source.NONE, NO_SECOND_PHOTO if classes else NO_LABELS, self.recognizer, self.corpus)
        held = {each.group for each in tested}
        rest = replace(self.corpus, examples=[each for each in examples if each.group not in held])
        method = (
            f"Set aside: {counted(len(examples) - len(rest.examples), 'image')}, with all copies and whole "
            f"groups. A second model with the same settings learned from the other {len(rest.examples):,} "
            f"alone, and was tested. {self.version} learned from them all, so it probably does better."
        )
        folder = self.enter_context(_scratch_folder())
        train(rest, self.settings, folder, part_of(progress, 0.05, 1))
        labels = {example.image_id: example.class_id for example in rest.examples}
        recognizer = Recognizer.of(Model.load(folder), labels, background_class=rest.background_class)
        return Split(Source.HELD_OUT, method, recognizer, rest, queries.of_examples(tested, self.corpus))

    def _readable(self, image_ids: Ids[int], progress: Progress) -> list[Example]:
        store, extractors = self.corpus.store, training_extractors(self.settings, len(image_ids))
        assert isinstance(store, StoredImages)
        examples, readable = self.corpus.subset(image_ids).examples, []
        for done, example in enumerate(examples):
            progress(done / len(examples))
            try:
                store.fill_cache(example.image_id, extractors)
            except features.UNREADABLE:
                continue
            readable.append(example)
        return readable

    def _of_test_set(self, limit: int | None) -> Split:
        everything = queries.of_test_set(self.collection)
        given = [each for each in everything if each.query.image not in self.learned]
        notes = []
        if moved := len(everything) - len(given):
            notes.append(
                f"Left out {counted(moved, 'image')} that {self.version} learned from before the move to the "
                "test set. Retrain, and they count."
            )
        if limit and len(given) > limit:
            notes.append(f"This short report drew {limit:,} of the {len(given):,} test images.")
            given = sorted(given, key=lambda each: seeded_hash(each.query.image or 0))[:limit]
        return self._as_given(Source.TEST_SET, "your test set", given, notes)

    def _of_folder(self, path: Path, progress: Progress) -> Split:
        zips = self.enter_context(OpenZips(site.DATA_DIR))
        given, unreadable = queries.of_folder(self.collection, path, zips, progress)
        if not self._has_known_class(given):
            raise UserError(
                f"No image in {path} is labelled with a class of “{self.collection}”. "
                "Put the queries in a folder for each class, named as the classes are."
            )
        notes = [unreadable_note(unreadable)] if unreadable else []
        return self._as_given(Source.FOLDER, f"the images in “{path.name}”", given, notes)

    def _has_known_class(self, given: list[SuppliedQuery]) -> bool:
        known = set(self.recognizer.index_view.class_ids.tolist()) - {self.corpus.background_class}
        return any(each.query.truth in known or each.query.boxes for each in given)

    def _as_given(self, source: Source, title: str, given: list[SuppliedQuery], notes: list[str]) -> Split:
        labelled = [each for each in given if each.query.truth is not None or each.query.boxes]
        if unlabelled := len(given) - len(labelled):
            notes.append(f"Left out {counted(unlabelled, 'image')} with no label.")
        method = f"{self.version} was tested with {title}, as given."
        if not labelled:
            return Split(source, method, self.recognizer, self.corpus, [], notes)
        groups = set(self.collection.images.searchable().exclude(group="").values_list("group", flat=True))
        if sharing := sum(each.group in groups for each in labelled):
            notes.append(
                f"Test images that share a group with training images, and so may be easy: {sharing:,}."
            )
        # An image that was trashed since has still shaped the model.
        seen = self.learned.union(example.image_id for example in self.corpus.examples)
        rows = self.collection.images.values_list("pk", "fingerprint")
        asked = queries.grouped(labelled, {pk: bytes(each) for pk, each in rows if pk in seen})
        return Split(source, method, self.recognizer, self.corpus, asked, notes)


def unreadable_note(names: Sequence[str]) -> str:
    listed = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
    return f"Left out {counted(len(names), 'file')} that could not be read: {listed}"


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """It lies among the models, where the hourly cleaning finds what a killed worker left."""
    folder = folders.local(folders.new_name())
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
