"""The import itself: plan, ask if need be, take the files in batches, and give the account."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from recognition.errors import UserError
from recognition.importing import preview, staging, undoing
from recognition.importing.examining import Examiner
from recognition.importing.planning import ExistingImages, plan_for, record_details
from recognition.importing.recording import BatchWriter, ImportedLabels
from recognition.importing.rescan import Rescan
from recognition.importing.rows import store_rows
from recognition.indexing import index_new_images
from recognition.jobs import kinds
from recognition.jobs.work import Work
from recognition.models import FileOutcome, Import, ImportFile
from recognition.pictures.decoding.trial import TrialDecoder
from recognition.reports import runs as reports
from recognition.sources.archives import OpenZips
from recognition.sources.files import SourceFile
from recognition.sources.options import Ambiguous, ImportOptions, ImportQuestion, ImportRefused
from recognition.sources.plan import Entry, Plan
from recognition.sources.planning import list_path
from recognition.storage import deletion
from recognition.system.cores import thread_pool

BATCH = 100
CHANGES = [FileOutcome.ADDED, FileOutcome.UPDATED, FileOutcome.REMOVED]


def run(work: Work[kinds.ImportArguments, kinds.ImportResult]) -> None:
    imports = Import.objects.filter(pk=work.arguments.import_id)
    imports.update(job=work.job)
    import_ = imports.first()
    if import_ is None:
        raise UserError("Its files have been discarded. Upload them again.")
    try:
        if not import_.finished_at:
            _import(work, import_)
    except Ambiguous as ambiguity:
        import_.question = ambiguity.question.model_dump()
        import_.save(update_fields=["question", "preview", "options", "active_at"])
        return
    staging.delete(import_.folder)
    reports.after_edit(work.job.collection)


def _import(work: Work, import_: Import) -> None:
    work.progress(0, "Reading the list of files")
    options = ImportOptions.model_validate(import_.options)
    files = _files(import_)
    rescan = Rescan(import_, files) if import_.in_place else None
    existing = ExistingImages(import_.collection)
    with OpenZips(settings.DATA_DIR) as zips:
        read = partial(plan_for, existing, files, None if import_.in_place else zips)
        # A command has nobody to ask: it takes the likeliest reading and says so.
        plan = _checked_plan(import_, read, options) if import_.created_by_id else read(options)
        work.save_result(kinds.ImportResult(doubts=plan.doubts))
        if not plan.entries:
            raise ImportRefused(_why_empty(plan))
        _import_entries(work, import_, plan.entries, rescan, existing)
    with work.committing(), undoing.noting_classes_and_fields(import_):
        record_details(import_.collection, plan)
    store_rows(work, import_, plan)
    with work.committing():
        if rescan:
            plan.notes += rescan.remove_gone(options.remove_missing)
            rescan.forget_unchanged()
        _finish(import_, plan)
        if import_.created_by and import_.files.filter(outcome__in=CHANGES).exists():
            # Imported late: the vision code is slow to load, and a command's import may need none of it.
            from recognition.training import runs

            runs.after_upload(import_.collection, import_.created_by)


def _checked_plan(import_: Import, read: Callable[[ImportOptions], Plan], options: ImportOptions) -> Plan:
    """Returns only if nobody needs to see the plan first. Otherwise it leaves a preview on `import_`."""
    pause, last = import_.pause, import_.preview and preview.ImportPreview.model_validate(import_.preview)
    try:
        if pause in (Import.Pause.NEVER, Import.Pause.IN_DOUBT):
            plan = read(options)
        else:
            plan, options = preview.plan_with_likeliest_encodings(read, options)
    except ImportRefused as error:
        if not last:
            raise
        import_.options, import_.preview = (
            last.options.model_dump(),
            last.model_dump(mode="json") | {"error": str(error)},
        )
        raise Ambiguous(ImportQuestion.model_validate(import_.question)) from error
    has_labels = pause == Import.Pause.WITH_LABELS and preview.has_labels_to_check(plan)
    is_wanted = plan.doubts or has_labels or pause == Import.Pause.ALWAYS
    if pause == Import.Pause.NEVER or not is_wanted or not (plan.entries or last):
        return plan
    with _watching_for_crashes(import_) as trial:
        samples = [preview.sample(entry, True, trial) for entry in preview.varied(plan.entries)]
    shown = preview.preview_of(plan, options, samples)
    if last:
        path = [*last.earlier, last.options]
        shown.earlier = path[: path.index(options)] if options in path else path
    import_.options, import_.preview = options.model_dump(), shown.model_dump(mode="json")
    raise Ambiguous(plan.doubts[0] if plan.doubts else preview.GO_AHEAD)


def _files(import_: Import) -> list[SourceFile]:
    if not import_.source:
        return staging.files(import_)
    path = Path(import_.source)
    if import_.in_place and not path.is_dir():
        return []
    return list_path(path, leave_out=settings.DATA_DIR.resolve())


def _why_empty(plan: Plan) -> str:
    reasons = [f"{remark.path}: {remark.reason}" for remark in plan.remarks if remark.outcome != "used"]
    return " ".join(["There are no images to import.", *reasons[:3]])


def _import_entries(
    work: Work, import_: Import, entries: Sequence[Entry], rescan: Rescan | None, existing: ExistingImages
) -> None:
    collection = import_.collection
    deletion.wait_for_deletions()
    if rescan:  # one that resumes must see every file again, to know which were replaced
        import_.files.all().delete()
    done = set(import_.files.values_list("path", "label"))
    waiting = [entry for entry in entries if (entry.file.path, entry.label) not in done]
    known = set(collection.images.values_list("content_hash", "role"))
    count, seen = len(entries) - len(waiting), set[str]()
    labels = ImportedLabels(import_)
    with _watching_for_crashes(import_) as trial, thread_pool() as pool:
        examiner = Examiner(known, rescan, trial, existing.by_file)
        for start in range(0, len(waiting), BATCH):
            results = []
            for result in pool.map(examiner.examine, waiting[start : start + BATCH]):
                results.append(result)
                work.progress((count + len(results)) / len(entries), "Importing images")
            count += len(results)
            with work.committing():
                changed = BatchWriter(import_, results, seen, rescan).record(labels)
            if changed:
                _index(work, count / len(entries))
    _index(work, 1)  # what an earlier attempt added, and did not live to index


def _index(work: Work, share: float) -> None:
    index_new_images(work.job.collection, lambda _: work.progress(share))


@contextmanager
def _watching_for_crashes(import_: Import) -> Iterator[TrialDecoder | None]:
    """After a process died while reading these files, gives a decoder to try each of them first."""
    same_files = Import.objects.filter(collection=import_.collection, source=import_.source)
    crashed = same_files.filter(is_reading=True).exists()
    same_files.filter(pk=import_.pk).update(is_reading=True)
    try:
        with closing(TrialDecoder(settings.DATA_DIR)) as trial:
            yield trial if crashed else None
        if import_.source and not trial.crashes:
            same_files.update(is_reading=False)
    finally:
        # An earlier run's mark stays while the file to blame is still at that path.
        same_files.filter(pk=import_.pk).update(is_reading=False)


def _finish(import_: Import, plan: Plan) -> None:
    ImportFile.objects.bulk_create(
        ImportFile(in_import=import_, path=remark.path, outcome=remark.outcome, reason=remark.reason)
        for remark in plan.remarks
    )
    import_.collection.mark_changed()
    import_.announced.all().delete()
    import_.notes, import_.question, import_.finished_at = plan.notes, None, timezone.now()
    import_.save(update_fields=["notes", "question", "finished_at", "active_at"])
