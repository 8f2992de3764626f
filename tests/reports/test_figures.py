from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from recognition.reports import advice, boxes, figures, headlines
from recognition.reports.confusion import CLASSES_PER_PAGE, Confusion
from recognition.reports.findings import BoxedQuery, UnknownQuery
from recognition.vision import BoxMatch, BoxResult, LabelCheck
from recognition.vision.evaluation.scorer import Prediction
from tests.reports.made_up import findings_of

answers = st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=80)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(answers)
def test_figures_agree_with_scikit_learn(pairs):
    truths, predictions = zip(*pairs, strict=True)
    macro = precision_recall_fscore_support(
        truths, predictions, labels=sorted(set(truths)), average="macro", zero_division=0
    )
    found = {key: figure.estimate for key, figure in figures.overall(findings_of(pairs)).items()}
    values = [found[key].value for key in ("top1", "balanced_accuracy", "precision", "recall", "f_score")]
    assert values == pytest.approx([accuracy_score(truths, predictions), macro[1], *macro[:3]])
    assert all(0 <= each.low <= each.value <= each.high <= 1 for each in found.values())


@given(answers)
def test_a_piece_of_the_matrix_accounts_for_every_photo_of_its_rows(pairs):
    matrix = Confusion(findings_of(pairs))
    assert {each for pair in pairs if pair[0] != pair[1] for each in pair} <= set(matrix.classes())
    for row in matrix.rows(matrix.classes()[:CLASSES_PER_PAGE]):
        assert sum(cell.count for cell in row) == sum(truth == row[0].truth for truth, _ in pairs)


def test_a_higher_threshold_trades_errors_for_refusals():
    unknown = [UnknownQuery(0, Prediction(1, 0.6, True)), UnknownQuery(1, Prediction(1, 0.99, False))]
    findings = findings_of([(1, 1, 0.9), (1, 1, 0.5), (1, 2, 0.6), (2, 1, 0.1)], unknown=unknown)
    assert astuple(figures.tradeoff(findings, 0.5)) == (0.5, 0.5, 0.25, 0.25, 0.5, None)
    assert astuple(figures.tradeoff(findings, 0.7)) == (0.7, 0.25, 0, 0.75, 0, None)


@pytest.mark.parametrize(("lost", "verdict"), [(0, "unclear"), (5, "unclear"), (6, "worse")])
def test_only_a_clear_difference_gets_a_verdict(lost, verdict):
    old, new = dict.fromkeys(range(20), True), {image: image >= lost for image in range(30)}
    comparison = headlines.paired(old, new)
    assert (comparison.shared, comparison.broken, comparison.verdict) == (20, list(range(lost)), verdict)
    assert headlines.paired(new, old).verdict == verdict.replace("worse", "better")


def test_versions_tested_on_different_images_are_not_compared():
    assert headlines.paired({1: True}, {2: False}) is None


def test_box_figures_by_class():
    shown = [BoxMatch("hit", 1, 0.9), BoxMatch("false", 1, 0.8), BoxMatch("miss", 1), BoxMatch("miss", 2)]
    ranked = [*shown[:2], BoxMatch("hit", 1, 0.3), shown[3]]
    findings = findings_of([(1, 2)], boxed=[BoxedQuery("a.jpg", None, 0, BoxResult(shown, ranked))])
    first, second = rows = boxes.by_class(findings)
    assert (first.precision.value, first.recall.value, first.missed, first.false) == (0.5, 0.5, 1, 1)
    assert first.average_precision == pytest.approx((1 + 2 / 3) / 2)
    assert (second.precision, second.recall.value, second.average_precision) == (None, 0, 0)
    assert boxes.mean_average_precision(rows) == pytest.approx(5 / 12)
    assert [each.estimate.value for each in boxes.overall(findings)] == pytest.approx([1 / 3, 1 / 2, 2 / 5])


def test_a_label_is_doubted_if_another_is_likely_or_it_is_very_unlikely():
    cases = [(0.9, 2), (0.3, 2), (0.3, 6), (0.6, 1), (0.9, None)]
    checks = [LabelCheck(n, 1, 2, confidence, log_odds, 0) for n, (confidence, log_odds) in enumerate(cases)]
    assert [each.image_id for each in advice.mislabelled(checks)] == [2, 0]
