"""Sets of images that are resized or re-encoded copies of one picture."""

from collections import defaultdict
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.utils import timezone

from recognition.curation import copy_scan
from recognition.curation.editing import editing
from recognition.curation.images import live_ids
from recognition.errors import UserError
from recognition.jobs import control, kinds
from recognition.jobs.work import Work
from recognition.locks import collection_lock
from recognition.models import Collection, Image, Job
from recognition.models.curation import Change, CopyScan, Dismissal
from recognition.text import counted

# More images, or more look-alikes to compare closely, are left to a worker.
SCANNED_AT_ONCE, COMPARED_AT_ONCE = 3000, 16


def refresh(collection: Collection, user: User | None = None) -> Job | None:
    """Looks again if images have arrived. Returns the job, if one is needed: active, or lately failed."""
    covers, count = copy_scan.contents(collection)
    if CopyScan.objects.filter(collection=collection, covers=covers).exists():
        return None
    jobs = collection.jobs.filter(kind=kinds.FIND_COPIES.name)
    is_small = count <= SCANNED_AT_ONCE and not jobs.active().exists()
    if is_small and copy_scan.scan(collection, most=COMPARED_AT_ONCE):
        return None
    with collection_lock(collection.pk):
        last, arguments = jobs.first(), kinds.CopyScanArguments(covers=covers)
        is_same = last and kinds.FIND_COPIES.arguments_of(last) == arguments
        if last and (last.is_active or (last.state != Job.State.DONE and is_same)):
            return last
        return control.enqueue(kinds.FIND_COPIES, collection, arguments, user)


def run(work: Work) -> None:
    work.progress(0, "Comparing images")
    copy_scan.scan(work.job.collection, work.progress)


def waiting(collection: Collection) -> list[list[int]]:
    """The sets of the last scan that nobody has decided. A dismissed one returns if it gains a copy."""
    sets = CopyScan.objects.filter(collection=collection).values_list("sets", flat=True).first()
    if not sets:
        return []
    trashed = set(collection.images.filter(trashed_at__isnull=False).values_list("pk", flat=True))
    dismissed = defaultdict(list)
    for ids in map(set, collection.dismissals.values_list("image_ids", flat=True)):
        for pk in ids:
            dismissed[pk].append(ids)
    live = ([pk for pk in members if pk not in trashed] for members in sets)
    return [ids for ids in live if len(ids) > 1 and not any(kept >= set(ids) for kept in dismissed[ids[0]])]


def resolve(collection: Collection, image_ids: Iterable[int], kept: int | None, user: User) -> Change:
    """Keeps one and trashes the others. None keeps them all, for good."""
    return (
        dismiss(collection, image_ids, user) if kept is None else keep_only(collection, image_ids, kept, user)
    )


def dismiss(collection: Collection, image_ids: Iterable[int], user: User | None = None) -> Change:
    with editing(collection, user) as editor:
        ids = live_ids(collection, image_ids)
        if any(set(kept) >= set(ids) for kept in collection.dismissals.values_list("image_ids", flat=True)):
            raise UserError("These are all being kept already.")
        editor.add([Dismissal(collection=collection, image_ids=ids)])
        return editor.done(f"Kept {counted(len(ids), 'image')} that look alike.")


def keep_only(
    collection: Collection, image_ids: Iterable[int], kept: int, user: User | None = None
) -> Change:
    """Refused if the one to keep has gone meanwhile, so that two editors cannot delete every copy."""
    with editing(collection, user) as editor:
        if not collection.images.live().filter(pk=kept).exists():
            raise UserError("The image to keep is no longer there.")
        others = live_ids(collection, set(image_ids) - {kept})
        editor.set(Image.objects.all(), "trashed_at", timezone.now(), others)
        return editor.done(f"Kept one copy, and moved {counted(len(others), 'other')} to the trash.")
