import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fairslate.core.questionnaire import Case, Prediction, SurveyQuestion
from fairslate.prediction import statistics
from fairslate.prediction.protocol import HiddenAnswer
from fairslate.prediction.runs import MethodRun
from fairslate.prediction.scores import Marking
from tests.opinion_surveys import SCALE


def trial(person, attributes=(), topic=""):
    return HiddenAnswer(Case(str(person), attributes, (), SurveyQuestion("q", "?", SCALE, topic)), 0, 0)


def marking(trials, *methods):
    made = [[p if isinstance(p, Prediction) else Prediction(p) for p in method] for method in methods]
    return Marking(trials, [MethodRun(str(n), "custom", tuple(own)) for n, own in enumerate(made)])


def test_scores_by_hand():
    trials = [trial(n, topic=topic) for n, topic in enumerate("aabb")]
    (score,) = marking(trials, [0, 1, 3, None]).scores()
    assert (score.accuracy.estimate, score.collapsed_accuracy.estimate, score.unanswered) == (0.25, 0.5, 0.25)
    assert [(part.accuracy, part.collapsed_accuracy) for part in score.by_topic.values()] == [
        (0.5, 1),
        (0, 0),
    ]


def test_the_steps_by_hand():
    ids = tuple("abcdefghij")
    made = [
        Prediction(0, votes=(0, 0, 0), kept=("Age",), rankings=(ids[::-1], ids[::-1]), nearest=ids),
        Prediction(0, votes=(None, 0, 0), kept=(), rankings=((), ids), nearest=ids),
    ]
    (score,) = marking([trial(n, (("Age", "30"), ("Sex", "F")), "t") for n in range(2)], made).scores()
    assert (score.consistency, score.unanswered_by_attempt) == (0.5, [0.5, 0, 0])
    assert (score.filtering.kept, score.filtering.dropped) == (0.5, {"Sex": 1, "Age": 0.5})
    assert score.filtering.most_dropped_by_topic == {"t": ["Sex", "Age"]}
    ranking = score.ranking
    assert (ranking.complete, ranking.unusable, ranking.tau_with_similarity) == (0.5, 0.5, -1)
    assert (ranking.overlap_with_similarity, ranking.overlap_between_shuffles) == (0.75, 1)


def test_intervals_resample_people_and_not_answers():
    answers = [n // 20 % 2 * 3 for n in range(400)]
    few = marking([trial(n // 20) for n in range(400)], answers).scores()[0].accuracy
    many = marking([trial(n) for n in range(400)], answers).scores()[0].accuracy
    assert few.high - few.low == pytest.approx(2 * 1.96 * 0.5 / 20**0.5, rel=0.15)
    assert many.high - many.low == pytest.approx(2 * 1.96 * 0.5 / 400**0.5, rel=0.15)


def test_a_perfect_score_on_few_people_is_not_certain():
    interval = marking([trial(n) for n in range(5)], [0] * 5).scores()[0].accuracy
    assert interval.low == pytest.approx(stats.binomtest(5, 5).proportion_ci(method="wilson").low)


def test_a_paired_gap_agrees_with_the_sign_test():
    first, second = [0] * 3 + [3] * 11 + [0] * 26, [3] * 3 + [0] * 37
    better, same, _ = marking([trial(n) for n in range(40)], first, second, first).gaps()
    assert better.difference.estimate == 0.2
    assert better.p == pytest.approx(stats.binomtest(11, 14).pvalue, abs=0.015)
    assert better.p_holm == pytest.approx(3 * better.p)
    assert (same.difference.low, same.difference.high, same.p) == (0, 0, 1)


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [
        ({"a": 12, "b": 15}, "ab"),
        ({"a": 30, "b": 3}, ""),
        ({"a": 12, "b": 15, "c": 3}, "b"),
        ({"a": 12, "b": 6, "c": 6}, "a"),
    ],
)
def test_no_group_under_ten_people_can_be_read_off(sizes, shown):
    values = [value for value, size in sizes.items() for _ in range(size)]
    (score,) = marking([trial(n, (("Group", v),)) for n, v in enumerate(values)], [0] * len(values)).scores()
    assert "".join(score.by_group.get("Group", ())) == shown


def test_ages_are_banded():
    (score,) = marking([trial(n, (("Age", str(20 + n)),)) for n in range(50)], [0] * 50).scores()
    assert list(score.by_group["Age"]) == [f"{low} to {low + 9}" for low in range(20, 70, 10)]


@given(st.permutations("abcdefg"))
def test_tau_agrees_with_scipy(order):
    expected = stats.kendalltau(np.argsort(order), range(7)).statistic
    assert statistics.kendall_tau(order, "abcdefg") == pytest.approx(expected)
