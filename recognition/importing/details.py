"""What an exported collection says beyond its images."""

from django.core.exceptions import ValidationError

from recognition.importing.examining import MAX_CLASS_NAME
from recognition.models import Collection, ImageClass
from recognition.sources.plan import Plan


def record_details(collection: Collection, plan: Plan) -> None:
    """Fills in what an exported collection says of itself and its classes, and overwrites nothing."""
    Collection.objects.filter(pk=collection.pk, description="").update(description=plan.description)
    listed = {each.name: each for each in plan.classes if 0 < len(each.name) <= MAX_CLASS_NAME}
    if not listed:
        return
    missing = (ImageClass(collection=collection, name=name) for name in listed)
    ImageClass.objects.bulk_create(missing, ignore_conflicts=True)
    classes = [each for each in collection.classes.all() if each.name in listed]
    for each in classes:
        each.notes = each.notes or listed[each.name].notes
        each.link = each.link or _web_link(listed[each.name].link)
        if listed[each.name].background:
            Collection.objects.filter(pk=collection.pk, background_class=None).update(background_class=each)
    ImageClass.objects.bulk_update(classes, ["notes", "link"], batch_size=500)


def _web_link(link: str) -> str:
    try:
        ImageClass._meta.get_field("link").run_validators(link)
    except ValidationError:
        return ""
    return link
