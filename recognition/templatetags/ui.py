"""The tags and filters of the design system."""

import json
import math
from functools import cache
from urllib.parse import urlsplit

import segno
from django import template
from django.conf import settings
from django.forms.utils import flatatt
from django.http import HttpRequest
from django.template.defaultfilters import pluralize, stringfilter
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from recognition.web import percent

register = template.Library()
register.filter(percent)

ICONS = settings.BASE_DIR / "static" / "vendor" / "lucide" / "icon-nodes.json"
TONES = {"success": "good", "error": "danger", "warning": "warning"}


@cache
def _icon_nodes() -> dict[str, list[tuple[str, dict[str, str]]]]:
    return json.loads(ICONS.read_bytes())


@cache
def _drawn(name: str) -> SafeString:
    shapes = format_html_join("", "<{}{}/>", ((tag, flatatt(attrs)) for tag, attrs in _icon_nodes()[name]))
    return format_html('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{}</svg>', shapes)


@register.simple_tag
def icon(name: str) -> SafeString:
    """Any Lucide icon, by name. It is decoration: a control with no text needs an aria-label."""
    return _drawn(name)


@register.simple_tag(takes_context=True)
def tab(context: template.Context, key: str, url: str, icon_name: str, label: str) -> SafeString:
    """A link among tabs. It is the current one when the page's `tab` variable equals `key`."""
    current = flatatt({"aria-current": "page"} if context.get("tab") == key else {})
    return format_html('<a href="{}"{}>{}{}</a>', url, current, _drawn(icon_name), label)


@register.simple_tag(takes_context=True)
def page_url(context: template.RequestContext, number: int, parameter: str = "") -> str:
    request: HttpRequest = context.request
    query = request.GET.copy()
    query[parameter or "page"] = str(number)
    query.pop("open", None)
    return f"{request.path}?{query.urlencode()}"


@register.filter
def confidence(share: float) -> str:
    """An estimate is never shown as a certainty."""
    return percent(min(max(share, 0.001), 0.99))


@register.filter
def counted(number: int, nouns: str) -> str:
    """`1200|counted:"image"` is "1,200 images". Give irregular plurals too: "class,classes"."""
    forms = nouns if "," in nouns else f"{nouns},{nouns}s"
    return f"{number:,} {pluralize(number, forms)}"


@register.filter
def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{max(1, round(seconds * 1000))} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def roughly(seconds: float) -> str:
    """An estimate, no more exact than it deserves."""
    if seconds < 10:
        return "a few seconds"
    if seconds <= 50:
        return f"about {math.ceil(seconds / 10) * 10} seconds"
    if seconds < 5400:
        return "about " + counted(round(seconds / 60), "minute")
    return "about " + counted(round(seconds / 3600), "hour")


@register.filter
def tone(message_level: str) -> str:
    return TONES.get(message_level, "info")


@register.filter
@stringfilter
def is_web_address(text: str) -> bool:
    """Imported text must not become a link that runs a script."""
    return text.lower().startswith(("https://", "http://"))


@register.filter
def is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


@register.filter
def qr_code(url: str) -> str:
    """As a data URL. It is black on white in either theme, which every camera reads."""
    return segno.make_qr(url).svg_data_uri(scale=6, light="white")
