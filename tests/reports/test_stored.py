from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from recognition.reports import export
from tests.reports.made_up import findings_of, report_of


def test_a_report_of_the_first_release_keeps_its_figures(collection):
    named, refused = ({"guess": 1, "confidence": sure, "offered": True} for sure in (0.9, 0.1))
    marks = {"reply": named, "rank": 1, "precision": 0.5, "boxes": [1, 2, 4], "if_unknown": refused}
    report = report_of(collection, findings_of([(1, 1)]))
    report.findings = {
        "format": 1,
        "names": {"1": "mug"},
        "sizes": {"1": 3},
        "images": 3,
        "outcomes": [{"name": "a.jpg", "image": None, "truth": 1, "group": 0, "marks": marks}],
        "strangers": [{"group": 1, "reply": named}, {"group": 0, "reply": refused}],
        "method": "Set aside: 1 image.",
        "stranger_method": "Test images of the background. Each was searched with its whole class hidden.",
        "advice": {"checked": 3},
    }
    report.save()
    editor = SimpleNamespace(connection=connection)
    import_module("recognition.migrations.0012_report_format").upgrade(apps, editor)
    import_module("recognition.migrations.0018_distinct_classes").split_findings(apps, editor)
    report.refresh_from_db()
    figures = {row["figure"]: row["value"] for row in export.as_json(report)["figures"]}
    expected = {"top1": 1, "map": 0.5, "box_recall": 0.25, "box_precision": 0.5}
    expected |= {"false_match": 1, "simulated_false_match": 0}
    assert {key: figures[key] for key in expected} == pytest.approx(expected)
