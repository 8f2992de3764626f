from recognition import records
from recognition.models import Image
from recognition.records import writing


def fill(owner, cells, public=False):
    """Gives a class or an image these values, as an import would."""
    fields = writing.fields_for(owner.collection, writing.columns_of([cells]))
    row = {field: cells[name] for name, field in fields.items()}
    writing.store("image_id" if isinstance(owner, Image) else "image_class_id", {owner.pk: row})
    if public:
        owner.collection.fields.filter(name__in=cells).update(public=True)
    owner.collection.mark_changed()


def extra_of(owner):
    """All that a class or an image shows."""
    read = records.of_images if isinstance(owner, Image) else records.of_classes
    return records.as_extra(read([owner.pk])[owner.pk])
