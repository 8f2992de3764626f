"""Findings written out by the test, with no model behind them."""

from datetime import timedelta

from recognition.models import ModelVersion
from recognition.models.reports import Report
from recognition.reports.findings import Findings, KnownQuery
from recognition.vision.evaluation.scorer import Prediction, QueryResult


def findings_of(answers, **more):
    """Each answer is a true class, a predicted one and, optionally, a confidence."""
    known = [
        KnownQuery(
            f"{n}.jpg",
            None,
            truth,
            n,
            QueryResult(Prediction(predicted, *sure or [0.9], True), 1 if truth == predicted else 2),
        )
        for n, (truth, predicted, *sure) in enumerate(answers)
    ]
    classes = {class_id for answer in answers for class_id in answer[:2]}
    names, sizes = {each: f"class {each}" for each in classes}, dict.fromkeys(classes, 3)
    return Findings(
        **{"names": names, "source": "held_out", **more}, sizes=sizes, images=3 * len(classes), known=known
    )


def report_of(collection, findings):
    number = collection.versions.count() + 1
    collection.active_version = ModelVersion.objects.create(
        collection=collection,
        number=number,
        folder=f"made-up-{number}",
        settings={},
        image_count=0,
        class_count=0,
        size=0,
        duration=timedelta(),
    )
    collection.save()
    return collection.reports.create(
        version=collection.active_version,
        source=Report.Source.HELD_OUT,
        queries=len(findings.known),
        findings=findings.model_dump(mode="json"),
    )
