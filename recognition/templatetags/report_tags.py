from django import template

from recognition.reports.estimates import Estimate
from recognition.reports.findings import Findings
from recognition.templatetags.ui import percent
from recognition.vision import descriptors

register = template.Library()


@register.filter
def interval(estimate: Estimate) -> str:
    return f"{percent(estimate.low).removesuffix('%')}–{percent(estimate.high)}"


@register.filter
def class_name(class_id: int | None, findings: Findings) -> str:
    return findings.names.get(class_id or 0, "nothing")


@register.filter
def usual_seconds(stage: str) -> float | None:
    """What a descriptor says that it costs. A stage that training dropped cannot be timed."""
    return descriptors()[stage].cost / 1000 if stage in descriptors() else None


@register.filter
def points(change: float) -> str:
    """The difference of two shares, in percentage points."""
    return f"{change * 100:+.1f}".replace("-", "−") if abs(change) >= 0.0005 else "0"
