"""The last step of a run, and the only one that changes what search sees."""

from datetime import timedelta

from django.db.models import Max

from recognition.indexing import segments
from recognition.jobs.work import Work
from recognition.models import Collection, ModelVersion
from recognition.storage import folders
from recognition.training import snapshot
from recognition.vision.model import Model


def activate(work: Work, folder: str) -> None:
    collection = work.job.collection
    if not ModelVersion.objects.filter(folder=folder).exists():
        model = Model.load(folders.fetch(folder))
        version = _describe(work, folder, model)
        # Images that arrived during the run are searchable now, and must stay so across the switch.
        latecomers = segments.build_segment(collection, model, segments.unindexed(collection, model, []))
        with work.committing():
            _switch(work, version)
            if latecomers:
                latecomers.version = version
                latecomers.save()
            after_training(version)
    segments.catch_up(collection)
    snapshot.delete(folder)


def after_training(version: ModelVersion) -> None:
    """Runs once for each new version, in the transaction that creates it. Follow-up jobs are queued here."""


def _describe(work: Work, folder: str, model: Model) -> ModelVersion:
    examples = snapshot.load(folder, work.job.collection).examples
    return ModelVersion(
        collection=work.job.collection,
        folder=folder,
        settings=model.settings.model_dump(mode="json"),
        summary=model.summary,
        image_count=len(examples),
        class_count=len({example.class_id for example in examples} - {None}),
        size=folders.size(folder),
        duration=work.job.duration or timedelta(),
        automatic=work.job.arguments.get("automatic", False),
    )


def _switch(work: Work, version: ModelVersion) -> None:
    version.number = (version.collection.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version.save()
    target = Collection.objects.filter(pk=version.collection_id)
    if version.automatic:
        target = target.exclude(pinned=True, active_version__isnull=False)
    activated = bool(target.update(active_version=version, pinned=False))
    work.save_result(version=version.number, activated=activated)
    work.log(f"{version} is active." if activated else f"{version} is ready, but an earlier one is pinned.")
