"""Indexes the images that a change has made searchable, or whose boxes it changed.

A change to the test set starts a report.
"""

from recognition.curation.record import UndoRecord
from recognition.indexing import index_new_images
from recognition.jobs import control, kinds
from recognition.jobs.work import Work
from recognition.models import Collection, Job
from recognition.reports import runs

INDEXED_AT_ONCE = 10
"""More images than this are left to a worker, so that nobody waits for the page."""


def index_changed(collection: Collection, record: UndoRecord) -> None:
    joined = [edit for edit in record.edits if edit.field in ("trashed_at", "role")]
    count = sum(len(edit.ids) for edit in joined if edit.after in (None, "train"))
    # Training and search use only what lies in its boxes.
    count += len(record.added.get("Box", ())) or len(record.removed.get("Box", ()))
    if count:
        _index(collection, count)
    runs.after_edit(collection)


def _index(collection: Collection, count: int) -> None:
    jobs = collection.jobs.filter(kind=kinds.INDEX.name)
    if count <= INDEXED_AT_ONCE and not jobs.active().exists():
        index_new_images(collection)
    elif not jobs.filter(state=Job.State.QUEUED).exists():
        control.enqueue(kinds.INDEX, collection)


def run(work: Work) -> None:
    index_new_images(work.job.collection, lambda share: work.progress(share, "Making images searchable"))
