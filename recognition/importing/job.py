"""The import itself: plan, ask if need be, take the files in batches, and give the account."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from recognition.importing import staging
from recognition.importing.details import record_details
from recognition.importing.examining import Examiner
from recognition.importing.held import HeldImages
from recognition.importing.recording import Batch
from recognition.importing.rescan import Rescan
from recognition.importing.spelling import adopt_spellings
from recognition.indexing import index_new_images
from recognition.jobs import kinds
from recognition.jobs.kinds import JobError
from recognition.jobs.work import Work
from recognition.models import Import, ImportFile
from recognition.pictures.decoding.trial import TrialDecoder
from recognition.sources.archives import OpenZips
from recognition.sources.files import SourceFile
from recognition.sources.options import Ambiguous, ImportOptions, ImportRefused, Question
from recognition.sources.plan import Entry, Plan
from recognition.sources.planning import list_path, make_plan
from recognition.storage import deletion
from recognition.system.cores import thread_pool

BATCH = 100
CHANGES = [ImportFile.Outcome.ADDED, ImportFile.Outcome.UPDATED, ImportFile.Outcome.REMOVED]


def run(work: Work[kinds.ImportArguments, kinds.ImportResult]) -> None:
    imports = Import.objects.filter(pk=work.arguments.import_id)
    imports.update(job=work.job)
    record = imports.first()
    if record is None:
        raise JobError("Its files have been discarded. Upload them again.")
    try:
        if not record.finished_at:
            _import(work, record)
    except Ambiguous as ambiguity:
        _ask(record, ambiguity.question)
        return
    except ImportRefused as error:
        raise JobError(str(error)) from error
    staging.delete(record.pk)


def _ask(record: Import, question: Question) -> None:
    record.question = question.model_dump()
    record.save(update_fields=["question", "active_at"])


def _import(work: Work, record: Import) -> None:
    work.progress(0, "Reading the list of files")
    options = ImportOptions.model_validate(record.options)
    files = _files(record)
    rescan = Rescan(record, files) if record.in_place else None
    held = HeldImages(record.collection)
    with OpenZips(settings.DATA_DIR) as zips:
        plan = make_plan(files, options) if record.in_place else make_plan(files, options, zips, held.entries)
        # A command has nobody to ask: it takes the likeliest reading and says so.
        if plan.doubts and record.created_by_id:
            raise Ambiguous(plan.doubts[0])
        work.save_result(kinds.ImportResult(doubts=plan.doubts))
        if not plan.entries:
            raise ImportRefused(_why_empty(plan))
        adopt_spellings(record.collection, plan)
        _take(work, record, plan.entries, rescan, held)
    with work.committing():
        if rescan:
            plan.notes += rescan.remove_gone(options.remove_missing)
            rescan.forget_unchanged()
        _conclude(record, plan)
        if record.created_by and record.files.filter(outcome__in=CHANGES).exists():
            # Imported late: the vision code is slow to load, and a command's import may need none of it.
            from recognition.training import runs

            runs.after_upload(record.collection, record.created_by)


def _files(record: Import) -> list[SourceFile]:
    if not record.source:
        return staging.files(record)
    path = Path(record.source)
    if record.in_place and not path.is_dir():
        return []
    return list_path(path, leave_out=settings.DATA_DIR.resolve())


def _why_empty(plan: Plan) -> str:
    reasons = [f"{remark.path}: {remark.reason}" for remark in plan.remarks if remark.outcome != "used"]
    return " ".join(["There are no images to import.", *reasons[:3]])


def _take(
    work: Work, record: Import, entries: Sequence[Entry], rescan: Rescan | None, held: HeldImages
) -> None:
    collection = record.collection
    deletion.wait_for_deletions()
    if rescan:  # one that resumes must see every file again, to know which were replaced
        record.files.all().delete()
    done = set(record.files.values_list("path", "label"))
    waiting = [entry for entry in entries if (entry.file.path, entry.label) not in done]
    known = set(collection.images.values_list("content_hash", "role"))
    count, seen = len(entries) - len(waiting), set[str]()
    with _watching_for_crashes(record) as trial, thread_pool() as pool:
        examiner = Examiner(known, rescan, trial, held.by_file)
        for start in range(0, len(waiting), BATCH):
            results = []
            for result in pool.map(examiner.examine, waiting[start : start + BATCH]):
                results.append(result)
                work.progress((count + len(results)) / len(entries), "Importing images")
            count += len(results)
            with work.committing():
                changed = Batch(record, results, seen, rescan).record()
            if changed:
                _index(work, count / len(entries))
    _index(work, 1)  # what an earlier attempt added, and did not live to index


def _index(work: Work, share: float) -> None:
    index_new_images(work.job.collection, lambda _: work.progress(share))


@contextmanager
def _watching_for_crashes(record: Import) -> Iterator[TrialDecoder | None]:
    """After a process died while reading these files, gives a decoder to try each of them first."""
    same_files = record.collection.imports.filter(source=record.source)
    crashed = same_files.filter(is_reading=True).exists()
    same_files.filter(pk=record.pk).update(is_reading=True)
    try:
        with closing(TrialDecoder(settings.DATA_DIR)) as trial:
            yield trial if crashed else None
        if record.source and not trial.crashes:
            same_files.update(is_reading=False)
    finally:
        # An earlier run's mark stays while the file to blame is still at that path.
        same_files.filter(pk=record.pk).update(is_reading=False)


def _conclude(record: Import, plan: Plan) -> None:
    ImportFile.objects.bulk_create(
        ImportFile(run=record, path=remark.path, outcome=remark.outcome, reason=remark.reason)
        for remark in plan.remarks
    )
    record_details(record.collection, plan)
    record.collection.mark_changed()
    record.announced.all().delete()
    record.notes, record.question, record.finished_at = plan.notes, None, timezone.now()
    record.save(update_fields=["notes", "question", "finished_at", "active_at"])
