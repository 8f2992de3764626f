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
from recognition.jobs.kinds import JobError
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
    """The most images to set aside, to take from a test set, and to check the labels of. None is all."""

    held_out: int
    test_set: int | None = None
    labels: int | None = None


SHORT = Limits(held_out=300, test_set=1000, labels=5000)
THOROUGH = Limits(held_out=2000)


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

    def split(self, limits: Limits, progress: Progress, folder: str = "", held_out: bool = False) -> Split:
        """A folder if there is one, else the test set, else images set aside."""
        if folder:
            return self._of_folder(Path(folder), progress)
        split = None if held_out else self._of_test_set(limits.test_set)
        return split or self._held_out(limits.held_out, progress)

    def train(self, examples: Sequence[Example], progress: Progress) -> Recognizer:
        """A whole model, from the vocabulary to the threshold, with the version's settings."""
        folder = self.enter_context(_scratch_folder())
        train(replace(self.corpus, examples=examples), self.settings, folder, progress)
        classes = {example.image_id: example.class_id for example in examples}
        return Recognizer.of(Model.load(folder), classes, background_class=self.corpus.background_class)

    def _held_out(self, limit: int, progress: Progress) -> Split:
        examples = self._readable(self.learned, part_of(progress, 0, 0.05))
        rest, tested = hold_out(examples, limit)
        classes = {each.class_id for each in examples} - {None, self.corpus.background_class}
        if not any(each.class_id in classes for each in tested):
            return Split(Source.NONE, NO_SECOND_PHOTO if classes else NO_LABELS, self.recognizer, self.corpus)
        method = (
            f"Set aside: {counted(len(examples) - len(rest), 'image')}, with all copies and whole groups. "
            f"A second model with the same settings learned from the other {len(rest):,} alone, and was "
            f"tested. {self.version} learned from them all, so it probably does a little better."
        )
        recognizer = self.train(rest, part_of(progress, 0.05, 1))
        asked = queries.of_examples(tested, self.corpus)
        return Split(Source.HELD_OUT, method, recognizer, replace(self.corpus, examples=rest), asked)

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

    def _of_test_set(self, limit: int | None) -> Split | None:
        everything = queries.of_test_set(self.collection)
        given = [each for each in everything if each.query.image not in self.learned]
        if not self._has_known_class(given):
            return None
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
            raise JobError(
                f"No image in {path} is labelled with a class of “{self.collection}”. "
                "Put the queries in a folder for each class, named as the classes are."
            )
        notes = [unreadable_note(unreadable)] if unreadable else []
        return self._as_given(Source.FOLDER, f"the images in “{path.name}”", given, notes)

    def _has_known_class(self, given: list[SuppliedQuery]) -> bool:
        known = set(self.recognizer.index_view.class_ids.tolist()) - {self.corpus.background_class}
        return any(each.query.truth in known for each in given)

    def _as_given(self, source: Source, title: str, given: list[SuppliedQuery], notes: list[str]) -> Split:
        labelled = [each for each in given if each.query.truth is not None]
        if unlabelled := len(given) - len(labelled):
            notes.append(f"Left out {counted(unlabelled, 'image')} with no label.")
        groups = set(self.collection.images.searchable().exclude(group="").values_list("group", flat=True))
        if sharing := sum(each.group in groups for each in labelled):
            notes.append(
                f"Test images that share a group with training images, and so may be easy: {sharing:,}."
            )
        # An image that was trashed since has still shaped the model.
        seen = self.learned.union(example.image_id for example in self.corpus.examples)
        rows = self.collection.images.values_list("pk", "fingerprint")
        asked = queries.grouped(labelled, {pk: bytes(each) for pk, each in rows if pk in seen})
        method = f"{self.version} was tested with {title}, as given."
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
