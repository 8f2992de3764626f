import re

from django.http import Http404


def id_of(text: str) -> int:
    """A row's id as a form or an address gives it. Anything else names no row."""
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise Http404
    return int(text)
