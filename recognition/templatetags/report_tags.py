from django import template

from recognition.reports import figures
from recognition.reports.estimates import Estimate
from recognition.reports.findings import Findings
from recognition.templatetags.ui import percent
from recognition.vision import descriptors

register = template.Library()


@register.filter
def interval(estimate: Estimate) -> str:
    return f"{percent(estimate.low).removesuffix('%')}–{percent(estimate.high)}"


@register.filter
def count(estimate: Estimate) -> int:
    return round(estimate.value * estimate.n)


@register.filter
def name_of_test(key: str, findings: Findings) -> str:
    return figures.name_of_test(findings, key)


@register.filter
def inset(corners: tuple[float, float, float, float]) -> str:
    """CSS that lays an element over this part of a picture."""
    x1, y1, x2, y2 = corners
    return f"inset: {y1:.1%} {1 - x2:.1%} {1 - y2:.1%} {x1:.1%}"


@register.filter
def class_name(class_id: int | None, findings: Findings) -> str:
    return findings.titles.get(class_id or 0, "nothing")


@register.filter
def usual_seconds(stage: str) -> float | None:
    """What a descriptor says that it costs. A stage that training dropped cannot be timed."""
    return descriptors()[stage].cost / 1000 if stage in descriptors() else None


@register.filter
def points(change: float) -> str:
    """The difference of two shares, in percentage points."""
    return f"{change * 100:+.1f}".replace("-", "−") if abs(change) >= 0.0005 else "0"
