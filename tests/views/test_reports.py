import csv
import io

import pytest
from django.urls import reverse

from recognition.curation import changes, images
from recognition.models.curation import Offer
from recognition.models.reports import Study
from recognition.reports import export, in_use
from recognition.reports.findings import Advice, Lookalikes
from recognition.vision import LabelCheck
from tests.pictures import textured
from tests.reports.made_up import findings_of, report_of
from tests.views.test_access import ALLOWED, FORBIDDEN, HIDDEN, SIGN_IN, check

NAMES = {1: "=1+1", 2: "<script>alert(1)</script>"}


@pytest.fixture
def report(collection):
    return report_of(collection, findings_of([(1, 1), (1, 2), (2, 2)], names=NAMES))


@pytest.fixture
def visit(client, owner):
    client.force_login(owner)
    return lambda name, *args, **query: client.get(reverse(name, args=args), query)


def test_only_editors_see_reports(filled, report, outsider, teammate, editor):
    study = filled.studies.create(kind=Study.Kind.CURVES, figures={"words": 500, "points": []})
    pages = [
        *[("get", name, filled.pk) for name in ("report", "report_progress", "studies")],
        *[
            ("get", name, report.pk)
            for name in ("report_json", "report_images", "report_classes", "report_unknown", "report_boxes")
        ],
        ("get", "report_csv", report.pk, "classes"),
        ("get", "report_advice", report.pk, "needs_photos"),
        *[("get", name, study.pk) for name in ("study_json", "study_csv")],
        *[
            ("post", name, filled.pk)
            for name in ("start_report", "start_study", "set_threshold", "start_comparison")
        ],
        ("post", "mark_different", filled.classes.first().pk),
        ("post", "confirm_label", filled.images.first().pk),
    ]
    check(pages, {None: SIGN_IN, outsider: HIDDEN, teammate: FORBIDDEN, editor: ALLOWED})


def test_an_untrained_collection_has_nothing_to_measure(collection, visit):
    assert "Nothing to measure yet" in visit("report", collection.pk).text


def test_class_names_stay_text(report, visit):
    assert "<script>alert" not in visit("report", report.collection_id).text
    rows = csv.reader(io.StringIO(visit("report_csv", report.pk, "classes").getvalue().decode()))
    assert {row[0] for row in list(rows)[1:]} == {"'=1+1", NAMES[2]}


def test_a_cell_of_the_matrix_leads_to_its_photos(report, visit):
    assert "?class=1&answer=2" in visit("report", report.collection_id).text
    cards = visit("report_images", report.pk, **{"class": 1, "answer": 2}).context["cards"]
    assert [card["query"].name for card in cards] == ["1.jpg"]


def test_a_thousand_classes_make_a_small_page(collection, visit, django_assert_max_num_queries):
    report_of(collection, findings_of([(n, n if n % 5 else n % 1000 + 1) for n in range(1, 1001)]))
    with django_assert_max_num_queries(50):
        response = visit("report", collection.pk, matrix=2)
    assert len(response.context["matrix"]) == 20
    assert response.context["matrix_page"].paginator.count == 400
    assert len(response.content) < 120_000


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ({"threshold": "0"}, 0),
        ({"reset": ""}, None),
        *[({"threshold": bad}, 0.5) for bad in ("2", "nan", "")],
    ],
)
def test_setting_the_threshold(collection, client, visit, form, expected):
    collection.threshold = 0.5
    collection.save()
    client.post(reverse("set_threshold", args=[collection.pk]), form)
    collection.refresh_from_db()
    assert collection.threshold == expected


@pytest.mark.parametrize("query", [{"report": "x"}, {"version": "9" * 30}, {"report": "404"}])
def test_a_report_that_is_not_there_is_not_found(report, visit, query):
    assert visit("report", report.collection_id, **query).status_code == 404


def test_dismissed_advice_comes_back_with_undo(collection, add_image, client, visit):
    apple, orange = (add_image(textured(n), label) for n, label in enumerate(["apple", "orange"]))
    ids = apple.image_class_id, orange.image_class_id
    advice = Advice(
        mislabelled=[LabelCheck(apple.pk, *ids, 0.9, 3, orange.pk)],
        lookalikes=[Lookalikes(*ids, 2, 2, (apple.pk, orange.pk))],
    )
    report = report_of(collection, findings_of([ids], advice=advice))
    for _ in range(2):
        client.post(reverse("confirm_label", args=[apple.pk]), {"shown": ids[0]})
        client.post(reverse("mark_different", args=[ids[1]]), {"other": ids[0]})
    assert (export.table(report, "advice"), collection.changes.count()) == ([], 2)
    assert not visit("report", collection.pk).context["changed"]
    for change in collection.changes.all():
        changes.undo(change)
    assert [row["kind"] for row in export.table(report, "advice")] == ["mislabelled", "lookalikes"]

    images.relabel(collection, [apple.pk], "orange")
    stale = client.post(reverse("confirm_label", args=[apple.pk]), {"shown": ids[0]}, follow=True)
    assert "has since been labelled" in stale.text


def test_right_and_wrong_give_an_accuracy_in_use(collection, report, owner, visit):
    tea, rice = (collection.classes.create(name=name).pk for name in ("tea", "rice"))
    marks = [(tea, True, "tea")] * 3 + [(tea, False, "")] + [(rice, False, "tea")] * 2 + [(None, False, "")]
    # The first photo was searched with twice.
    for photo, (class_id, was_right, answered) in [(0, marks[0]), *enumerate(marks)]:
        query = collection.queries.create(user=owner, content_hash=photo, width=1, height=1)
        Offer.objects.create(query=query, class_id=class_id, was_right=was_right, answered=answered)
    found = in_use.of(collection)
    assert (found.right.value, found.right.n, found.no_match) == (0.5, 6, 1)
    assert [(e.name, e.wrong, e.answered) for e in found.classes] == [("rice", 2, "tea"), ("tea", 1, "")]
    assert "is taken for tea" in visit("report", collection.pk).text
