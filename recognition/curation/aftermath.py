"""What follows a change: images that have joined the search, or got other boxes, are indexed."""

from recognition.curation.record import Record
from recognition.indexing import index_new_images
from recognition.jobs import control, kinds
from recognition.jobs.work import Work
from recognition.models import Collection, Job

INDEXED_AT_ONCE = 10
"""More images than this are left to a worker, so that nobody waits for the page."""


def follow(collection: Collection, record: Record) -> None:
    joined = [edit for edit in record.edits if edit.field in ("trashed_at", "role")]
    count = sum(len(edit.ids) for edit in joined if edit.after in (None, "train"))
    # An image teaches only what lies in its boxes.
    count += len(record.added.get("Box", ())) or len(record.removed.get("Box", ()))
    if count:
        _index(collection, count)


def _index(collection: Collection, count: int) -> None:
    jobs = collection.jobs.filter(kind=kinds.INDEX.name)
    if count <= INDEXED_AT_ONCE and not jobs.active().exists():
        index_new_images(collection)
    elif not jobs.filter(state=Job.State.QUEUED).exists():
        control.enqueue(kinds.INDEX, collection)


def run(work: Work) -> None:
    index_new_images(work.job.collection, lambda share: work.progress(share, "Making images searchable"))
