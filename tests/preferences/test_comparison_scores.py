import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from fairslate.preferences.comparison import CLASSES, Judgement, Preference
from fairslate.preferences.scores import by_length, position_bias, score
from fairslate.preferences.splits import assign_folds
from tests.comparisons import ask

A, B, NONE = Preference.A, Preference.B, Preference.NONE


@given(
    st.lists(st.tuples(st.sampled_from(CLASSES), st.sampled_from([*CLASSES, None])), min_size=1),
    st.booleans(),
)
def test_scores_agree_with_scikit_learn(pairs, four):
    def name(preference):
        return "none" if preference == "equal" and not four else str(preference or "missing")

    truth, answers = ([name(pair[side]) for pair in pairs] for side in (0, 1))
    present = sorted({*truth, *answers} - {"missing"})
    scores = score(
        [(ask("t", label=label), Judgement(answer)) for label, answer in pairs], CLASSES[: 3 + four]
    )
    assert scores.macro_f1 == pytest.approx(f1_score(truth, answers, labels=present, average="macro"))
    assert scores.micro_f1 == pytest.approx(accuracy_score(truth, answers))


def test_a_missing_answer_is_wrong_even_where_the_label_is_none():
    scores = score([(ask("t", label="none"), Judgement(None, failure="unreadable"))])
    assert (scores.micro_f1, scores.confusion[0]) == (0, [0, 0, 0, 1])


def test_every_text_falls_in_one_band():
    rows = [
        (ask("w " * words, label="a"), Judgement(A if words < 30 else B)) for words in (0, 25, 26, 400, 401)
    ]
    assert [(band.name, band.n, band.micro_f1) for band in by_length(rows)] == [
        ("0–25", 2, 1),
        ("26–50", 1, 1),
        ("201–400", 1, 0),
        ("401+", 1, 0),
    ]


def test_position_bias_by_hand():
    orders = [(A, A), (A, B), (A, B), (NONE, NONE), (B, NONE), (A, None)]
    bias = position_bias([Judgement(NONE, orders=pair) for pair in orders])
    assert (bias.n, bias.consistent, bias.always_first, bias.always_second) == (5, 0.4, 2, 0)
    assert bias.first_share == 5 / 7
    assert position_bias([Judgement(A)]) is None


def test_copies_of_a_text_share_a_fold():
    texts = [form.format(number) for number in range(20) for form in ("Post {}.", " post  {}\n")]
    folds = assign_folds(texts, 5, seed=3)
    assert folds[::2] == folds[1::2]
    assert sorted(folds) == sorted(list(range(5)) * 8)
