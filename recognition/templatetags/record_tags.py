"""Tags and filters that show records."""

from django import template

from recognition import records
from recognition.models import Image

register = template.Library()


@register.filter
def extra(image: Image) -> dict[str, str]:
    return records.as_extra(records.of_image(image))
