from urllib.parse import urlsplit

import segno
from django import template

register = template.Library()


@register.filter
def is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


@register.filter
def qr_code(url: str) -> str:
    """As a data URL. It is black on white in either theme, which every camera reads."""
    return segno.make_qr(url).svg_data_uri(scale=6, light="white")
