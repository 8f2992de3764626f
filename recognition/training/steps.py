"""A training run's steps: extract in chunks, freeze the corpus, build the parts round by round, activate."""

from collections.abc import Iterable
from contextlib import closing

from django.conf import settings as site

from recognition import networks
from recognition.jobs.kinds import JobError, Plan, Planned
from recognition.jobs.work import Work
from recognition.networks import fetching
from recognition.pictures.decoding.trial import TrialDecoder
from recognition.storage import features, folders
from recognition.storage.features import StoredImages
from recognition.training import snapshot, upgrades
from recognition.training.activation import activate
from recognition.training.corpus import corpus_of
from recognition.training.errors import VersionError
from recognition.training.settings import settings_from
from recognition.vision import (
    WEIGHTS,
    DownloadError,
    ModelError,
    TrainingError,
    TrainingSettings,
    build_part,
    extractors_chosen_by_pilot,
    needs_pilot,
    training_extractors,
    training_plan,
)

SMALLEST_CHUNK, LARGEST_CHUNK, CHUNKS = 4, 200, 48
# Rough shares of a first run's time, which the progress bar and the time left are reckoned from.
EXTRACTION_SHARE, PARTS_SHARE, SMALL_SHARE = 0.5, 0.48, 0.01
CHECK_SHARE, CHOSEN_SHARE = 0.1, 0.15


def plan(work: Work) -> Plan:
    collection = work.job.collection
    image_ids = list(collection.images.searchable().order_by("pk").values_list("pk", flat=True))
    if not image_ids:
        raise JobError("There is nothing to train on yet. Add some images first.")
    choices = work.job.arguments.get("choices", collection.training_settings)
    gains = work.job.arguments.get("gains", ())
    _await_networks(work, gains)
    try:
        settings = settings_from(choices)
    except VersionError as error:
        raise JobError(str(error)) from error
    _await_networks(work, settings.descriptors)
    if not gains:
        upgrades.note_planned(collection, settings.descriptors)
    work.save_result(
        folder=folders.new_name(),
        images=len(image_ids),
        choices=choices,
        settings=settings.model_dump(mode="json"),
    )
    work.log(f"Training on {len(image_ids):,} images with {', '.join(settings.descriptors)}.")
    known = collection.active_version.image_count if collection.active_version else 0
    is_checked = known and work.job.arguments.get("automatic")
    pilot_round, *part_rounds = _part_rounds(settings)
    if needs_pilot(len(image_ids)):
        # Otherwise each tree's one worker would extract all that the pilot has chosen for it.
        part_rounds.insert(0, _extraction_round(image_ids, known, "extract_chosen", CHOSEN_SHARE))
    return [
        _extraction_round(image_ids, known, "extract", EXTRACTION_SHARE),
        [Planned("Gathering the images", {"do": "freeze"}, SMALL_SHARE)],
        pilot_round,
        *part_rounds,
        [
            Planned(
                "Switching to the new model", {"do": "activate"}, CHECK_SHARE if is_checked else SMALL_SHARE
            )
        ],
    ]


def _await_networks(work: Work, descriptors: Iterable[str]) -> None:
    """The site may require them, or another machine, which has them already, may have planned the run."""
    if not (names := (WEIGHTS.keys() & descriptors) - networks.usable()):
        return
    titles, title = networks.titles(names), work.step.title
    if not networks.wanted():
        raise JobError(f"This training needs {titles}, but a worker has TREESIGHT_LEARNED=0.")
    try:
        for _ in fetching.follow(names):
            work.progress(0, f"Downloading {titles}")
    except DownloadError as error:
        raise JobError(f"This training needs {titles}. {error}") from error
    work.progress(0, title)


def _extraction_round(image_ids: list[int], known: int, action: str, share: float) -> list[Planned]:
    """The first `known` images probably have their features cached, and will take next to no time."""
    size = min(max(len(image_ids) // CHUNKS, SMALLEST_CHUNK), LARGEST_CHUNK)
    steps = []
    for start in range(0, len(image_ids), size):
        chunk = image_ids[start : start + size]
        weight = share * len(chunk) / len(image_ids) * (0.02 if start + len(chunk) <= known else 1)
        steps.append(Planned("Finding features", {"do": action, "images": chunk}, weight))
    return steps


def _part_rounds(settings: TrainingSettings) -> Plan:
    rounds = training_plan(settings)
    total = sum(part.weight for parts in rounds for part in parts)
    return [
        [
            Planned(part.title, {"do": "build", "part": part.name}, PARTS_SHARE * part.weight / total)
            # The longest go first, so that no core is left with one at the end.
            for part in sorted(parts, key=lambda part: -part.weight)
        ]
        for parts in rounds
    ]


def run(work: Work) -> None:
    _await_networks(work, work.job.result["settings"]["descriptors"])
    try:
        getattr(Run(work), work.arguments["do"])()
    except (TrainingError, ModelError, *features.UNREADABLE) as error:
        raise JobError(str(error)) from error


class Run:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.collection = work.job.collection
        self.folder: str = work.job.result["folder"]
        self.settings = TrainingSettings.model_validate(work.job.result["settings"])
        self.extractors = training_extractors(self.settings, work.job.result["images"])

    def extract(self) -> None:
        store = StoredImages(self.collection.images.filter(pk__in=self.work.arguments["images"]))
        # Once a worker has died in this run, any image may be what killed it.
        is_wary = self.work.job.steps.filter(attempts__gt=1).exists()
        with closing(TrialDecoder(site.DATA_DIR)) as trial:
            for done, image in enumerate(store.images.values()):
                self.work.progress(done / len(store.images))
                try:
                    if is_wary or store.is_quarantined(image.pk):
                        store.try_apart(image.pk, trial)
                    store.fill_cache(image.pk, self.extractors)
                except features.UNREADABLE as error:
                    self.work.log(f"Left out “{image}”. {error}")

    def extract_chosen(self) -> None:
        self.extractors = extractors_chosen_by_pilot(folders.fetch(self.folder))
        self.extract()

    def freeze(self) -> None:
        corpus = corpus_of(self.collection, usable=self._is_ready)
        if not corpus.examples:
            raise JobError("None of the collection's images could be read.")
        snapshot.save(self.folder, corpus)

    def _is_ready(self, store: StoredImages, image_id: int) -> bool:
        return not store.lacking(image_id, self.extractors) and not store.is_quarantined(image_id)

    def build(self) -> None:
        corpus = snapshot.load(self.folder, self.collection)
        folder = folders.fetch(self.folder)
        folder.mkdir(parents=True, exist_ok=True)
        build_part(self.work.arguments["part"], corpus, self.settings, folder, self.work.progress)
        folders.publish(self.folder, self.work.arguments["part"])
        self.work.log(f"{self.work.step.title}: done.")

    def activate(self) -> None:
        activate(self.work, self.folder)
