import re

import pytest
from django.conf import settings

from recognition.templatetags import ui


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.001, "<1%"), (0.426, "43%"), (0.999, "99%"), (1, "100%")]
)
def test_percent_never_rounds_to_a_certainty(share, text):
    assert ui.percent(share) == text


def test_a_confidence_is_never_a_certainty():
    assert [ui.confidence(share) for share in (0, 0.5, 1)] == ["<1%", "50%", "99%"]


@pytest.mark.parametrize(
    ("number", "nouns", "text"),
    [(1, "image", "1 image"), (1200, "image", "1,200 images"), (0, "class,classes", "0 classes")],
)
def test_counted(number, nouns, text):
    assert ui.counted(number, nouns) == text


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0.0001, "1 ms"), (0.25, "250 ms"), (0.9999, "1.0 s"), (59.99, "1 min 0 s"), (3725, "1 h 2 min")],
)
def test_duration(seconds, text):
    assert ui.duration(seconds) == text


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(3, "a few seconds"), (24, "about 30 seconds"), (55, "about 1 minute"), (7000, "about 2 hours")],
)
def test_roughly(seconds, text):
    assert ui.roughly(seconds) == text


def test_every_icon_that_a_template_names_exists():
    """Some show only in rare states, such as a failure, which is a bad time for a second one."""
    templates = (settings.BASE_DIR / "templates").rglob("*.html")
    names = {
        name
        for path in templates
        for name in re.findall(r'(?:% icon |symbol=|% tab \S+ \S+ )"([\w-]+)"', path.read_text())
    }
    assert "scan-search" in names
    assert all("<svg" in ui.icon(name) for name in names)
