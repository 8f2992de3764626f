"""The last step of a run, and the only one that changes what search sees."""

from datetime import timedelta

from recognition.indexing import segments
from recognition.jobs import kinds
from recognition.jobs.work import Work
from recognition.models import Collection, ModelVersion
from recognition.models.versions import TrainingState
from recognition.reports import runs as reports
from recognition.storage import folders
from recognition.storage.corpus import delete_snapshot, load_snapshot
from recognition.training import drift, pruning, quality_gate, switching
from recognition.vision import Corpus, Model, ModelError

TrainingWork = Work[kinds.TrainingArguments, kinds.TrainingResult]


def activate(work: TrainingWork, folder: str) -> None:
    collection = work.job.collection
    if not ModelVersion.objects.filter(folder=folder).exists():
        model = Model.load(folders.fetch(folder))
        corpus = load_snapshot(folder, collection)
        version = _new_version(work, folder, model, corpus)
        reason = _reason_to_hold_back(work, model, corpus) if version.automatic else ""
        # Images that arrived during the run are searchable now, and must stay so across the switch.
        new_images = segments.build_segment(collection, model, segments.unindexed(collection, model, []))
        with work.committing():
            _add(version)
            drift.save_training_set(version, corpus)
            if new_images:
                new_images.version = version
                new_images.save()
            _switch(work, version, reason)
            reports.after_training(version)
            work.take_effect()
    segments.catch_up(collection)
    delete_snapshot(folder)
    pruning.prune(collection)


def _new_version(work: TrainingWork, folder: str, model: Model, corpus: Corpus) -> ModelVersion:
    return ModelVersion(
        collection=work.job.collection,
        folder=folder,
        settings=model.settings.model_dump(mode="json"),
        choices=work.result.choices,
        summary=model.summary | ({"gains": work.arguments.gains} if work.arguments.gains else {}),
        image_count=len(corpus.examples),
        class_count=len({example.class_id for example in corpus.examples} - {None}),
        size=folders.size(folder),
        duration=work.job.duration or timedelta(),
        automatic=work.arguments.automatic,
    )


def _reason_to_hold_back(work: TrainingWork, model: Model, corpus: Corpus) -> str:
    collection = _reloaded(work)
    active = collection.active_version
    if active is None or active.damage or collection.pinned:
        return ""
    work.progress(0, f"Checking it against version {active.number}")
    try:
        checked = quality_gate.compare(active, model, corpus, work.progress)
    except ModelError as error:
        ModelVersion.objects.filter(pk=active.pk).update(damage=str(error))
        return ""
    if checked is None:
        work.log(f"It has no images in common with version {active.number} to be checked on.")
        return ""
    if checked.is_worse:
        return f"It did clearly worse. {checked}"
    work.log(str(checked))
    return ""


def _add(version: ModelVersion) -> None:
    state, _ = TrainingState.objects.get_or_create(collection=version.collection)
    version.number = state.versions_made = state.versions_made + 1
    state.save(update_fields=["versions_made"])
    version.save()


def _switch(work: TrainingWork, version: ModelVersion, reason: str) -> None:
    collection = _reloaded(work)
    active = collection.active_version
    if collection.pinned and active and not active.damage and switching.has_overtaken(work.job):
        version.held_back = f"{active} was chosen while this one was training, so it stayed in use."
    elif version.automatic and active and not active.damage:
        version.held_back = f"{active} was pinned, so it stayed in use." if collection.pinned else reason
    if version.held_back:
        version.save(update_fields=["held_back"])
        work.log(f"{version} is ready, but held back. {version.held_back}")
    else:
        # The rebuilding of a damaged version inherits its pin.
        switching.put_in_use(version, pinned=bool(version.automatic and active and collection.pinned))
        work.log(f"{version} is active.")
    result = work.result
    result.version, result.activated = version.number, not version.held_back
    work.save_result(result)


def _reloaded(work: TrainingWork) -> Collection:
    return Collection.objects.select_related("active_version").get(pk=work.job.collection_id)
