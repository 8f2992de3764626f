"""Makes images searchable as they arrive, with no retrain."""

from recognition.models import Collection
from recognition.vision import Progress


def index_new_images(collection: Collection, progress: Progress | None = None) -> None:
    """Call after adding or restoring images. With no model yet, they wait for the first training."""
    collection.mark_changed()
    if Collection.objects.filter(pk=collection.pk, active_version__isnull=False).exists():
        # Imported late, so that a first import does not wait for the kernels to load.
        from recognition.indexing import segments

        segments.catch_up(collection, progress)
