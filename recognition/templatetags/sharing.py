import segno
from django import template

from recognition.views import addresses

register = template.Library()
register.filter(addresses.is_local)


@register.filter
def qr_code(url: str) -> str:
    """As a data URL. It is black on white in either theme, which every camera reads."""
    return segno.make_qr(url).svg_data_uri(scale=6, light="white")
