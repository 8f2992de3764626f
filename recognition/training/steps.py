"""A training run's steps: extract in chunks, freeze the corpus, build the parts round by round, activate."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Literal

from django.conf import settings as site

from recognition import networks
from recognition.errors import UserError
from recognition.jobs.kinds import Payload, TrainingResult
from recognition.jobs.work import Plan, PlannedStep
from recognition.models import Collection
from recognition.networks import fetching
from recognition.pictures.decoding.trial import TrialDecoder
from recognition.storage import features, folders
from recognition.storage.corpus import corpus_of, load_snapshot, save_snapshot
from recognition.storage.features import StoredImages
from recognition.training import upgrades
from recognition.training.activation import TrainingWork, activate
from recognition.training.settings import settings_from
from recognition.vision import (
    WEIGHTS,
    DownloadError,
    Extractor,
    TrainingSettings,
    build_part,
    extractors_chosen_by_pilot,
    needs_pilot,
    training_extractors,
    training_plan,
)

SMALLEST_CHUNK, LARGEST_CHUNK, CHUNKS = 4, 200, 48
# Rough shares of a first run's time, which the progress bar and the time left are estimated from.
EXTRACTION_SHARE, PARTS_SHARE, SMALL_SHARE = 0.5, 0.48, 0.01
CHECK_SHARE, CHOSEN_SHARE = 0.1, 0.15

Action = Literal["extract", "extract_chosen", "freeze", "build", "activate"]


class StepArguments(Payload):
    do: Action
    images: list[int] = []
    part: str = ""


def plan(work: TrainingWork) -> Plan:
    collection = work.job.collection
    image_ids = list(collection.images.searchable().order_by("pk").values_list("pk", flat=True))
    if not image_ids:
        raise UserError("There is nothing to train on yet. Add some images first.")
    arguments = work.arguments
    choices = collection.training_settings if arguments.choices is None else arguments.choices
    _await_networks(work, arguments.gains or ())
    settings = settings_from(choices)
    _await_networks(work, settings.descriptors)
    if not arguments.gains:
        upgrades.note_planned(collection, settings.descriptors)
    dumped = settings.model_dump(mode="json")
    work.save_result(
        TrainingResult(folder=folders.new_name(), images=len(image_ids), choices=choices, settings=dumped)
    )
    work.log(f"Training on {len(image_ids):,} images with {', '.join(settings.descriptors)}.")
    known = collection.active_version.image_count if collection.active_version else 0
    last_share = CHECK_SHARE if known and arguments.automatic else SMALL_SHARE
    pilot_round, *part_rounds = _part_rounds(settings)
    if needs_pilot(len(image_ids)):
        # Otherwise each tree's one worker would extract all that the pilot has chosen for it.
        part_rounds.insert(0, _extraction_round(image_ids, known, "extract_chosen", CHOSEN_SHARE))
    return [
        _extraction_round(image_ids, known, "extract", EXTRACTION_SHARE),
        [PlannedStep("Gathering the images", StepArguments(do="freeze"), SMALL_SHARE)],
        pilot_round,
        *part_rounds,
        [PlannedStep("Switching to the new model", StepArguments(do="activate"), last_share)],
    ]


def _await_networks(work: TrainingWork, descriptors: Iterable[str]) -> None:
    """The site may require them, or another machine, which has them already, may have planned the run."""
    if not (names := (WEIGHTS.keys() & descriptors) - networks.usable()):
        return
    titles, title = networks.titles(names), work.step.title
    if not networks.wanted():
        raise UserError(f"This training needs {titles}, but a worker has TREESIGHT_LEARNED=0.")
    try:
        for _ in fetching.follow(names):
            work.progress(0, f"Downloading {titles}")
    except DownloadError as error:
        raise UserError(f"This training needs {titles}. {error}") from error
    work.progress(0, title)


def _extraction_round(image_ids: list[int], known: int, action: Action, share: float) -> list[PlannedStep]:
    """The first `known` images probably have their features cached, and will take next to no time."""
    size = min(max(len(image_ids) // CHUNKS, SMALLEST_CHUNK), LARGEST_CHUNK)
    steps = []
    for start in range(0, len(image_ids), size):
        chunk = image_ids[start : start + size]
        weight = share * len(chunk) / len(image_ids) * (0.02 if start + len(chunk) <= known else 1)
        steps.append(PlannedStep("Finding features", StepArguments(do=action, images=chunk), weight))
    return steps


def _part_rounds(settings: TrainingSettings) -> Plan:
    rounds = training_plan(settings)
    total = sum(part.weight for parts in rounds for part in parts)
    return [
        [
            PlannedStep(
                part.title, StepArguments(do="build", part=part.name), PARTS_SHARE * part.weight / total
            )
            # The longest go first, so that no core is left with one at the end.
            for part in sorted(parts, key=lambda part: -part.weight)
        ]
        for parts in rounds
    ]


def run(work: TrainingWork) -> None:
    collection, folder = work.job.collection, work.result.folder
    settings = TrainingSettings.model_validate(work.result.settings)
    _await_networks(work, settings.descriptors)
    extractors = training_extractors(settings, work.result.images)
    step = StepArguments.model_validate(work.step.arguments)
    match step.do:
        case "extract":
            _extract(work, step.images, extractors)
        case "extract_chosen":
            _extract(work, step.images, extractors_chosen_by_pilot(folders.fetch(folder)))
        case "freeze":
            _freeze(collection, folder, extractors)
        case "build":
            _build(work, step.part, settings)
        case "activate":
            activate(work, folder)


def _extract(work: TrainingWork, image_ids: list[int], extractors: Sequence[Extractor]) -> None:
    store = StoredImages(work.job.collection.images.filter(pk__in=image_ids))
    # Once a worker has died in this training, any image may be what killed it.
    has_crashed = work.job.steps.filter(attempts__gt=1).exists()
    left_out = {}
    with closing(TrialDecoder(site.DATA_DIR)) as trial:
        for done, image in enumerate(store.images.values()):
            work.progress(done / len(store.images))
            try:
                if has_crashed or store.is_quarantined(image.pk):
                    store.decode_in_subprocess(image.pk, trial)
                store.fill_cache(image.pk, extractors)
            except features.UNREADABLE as error:
                left_out[image.pk] = f"Left out “{image}”. {error}"
                work.log(left_out[image.pk])
    if left_out:
        with work.committing():
            work.job.refresh_from_db(fields=["result"])  # other steps add to it too
            result = work.result
            result.left_out |= left_out
            work.save_result(result)


def _freeze(collection: Collection, folder: str, extractors: Sequence[Extractor]) -> None:
    def is_ready(store: StoredImages, image_id: int) -> bool:
        return not store.lacking(image_id, extractors) and not store.is_quarantined(image_id)

    corpus = corpus_of(collection, usable=is_ready)
    if not corpus.examples:
        raise UserError("None of the collection's images could be read.")
    save_snapshot(folder, corpus)


def _build(work: TrainingWork, part: str, settings: TrainingSettings) -> None:
    name = work.result.folder
    corpus = load_snapshot(name, work.job.collection)
    folder = folders.fetch(name)
    folder.mkdir(parents=True, exist_ok=True)
    build_part(part, corpus, settings, folder, work.progress)
    folders.publish(name, part)
    work.log(f"{work.step.title}: done.")
