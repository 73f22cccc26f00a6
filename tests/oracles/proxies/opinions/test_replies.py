import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairslate.oracles.proxies.opinions.replies import letters, read_answer, read_attributes, read_ranking

CHOICES = ("A great deal", "Some", "None at all")


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("Answer: B", 1),
        ("**Answer:** b)", 1),
        ("Answer:\nC.", 2),
        ("Answer: B Some", 1),
        ("Answer: A great deal", 0),
        ("none at all", 2),
        ("Option A. seems unlikely.\nFinal answer: **C**", 2),
        ("Answer: B\nExplanation: option A. would not fit.", 1),
        ("Her age cannot determine this, but her votes do.\nAnswer: C", 2),
        ("Answer: The answer cannot be determined.", None),
        ("Option B. is possible, but there is not enough information.", None),
        ("Answer: A. or B.", None),
        ("Answer: D", None),
        ("A person like this is hard to read.", None),
    ],
)
def test_answers(text, choice):
    assert read_answer(text, CHOICES) == choice


def test_more_choices_than_letters():
    assert letters(28)[-3:] == ["Z", "AA", "AB"]
    assert read_answer("Answer: AB", [f"town {n}" for n in range(28)]) == 27


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Age says little.\nAnswer: ['religion']", ("Religion",)),
        ("Answer: [Importance of religion, Age, Shoe size]", ("Age", "Importance of religion")),
        ("Answer: Religion, Age", ("Age", "Religion")),
        ("Answer: [1, 3]", ("Age", "Importance of religion")),
        ("Answer: [Age, Reli", ("Age",)),
        ("Answer: []", ()),
        ("Answer: none", ()),
        ("Answer: [Shoe size]", None),
        ("Age and religion are both interesting.", None),
    ],
)
def test_attribute_lists(text, kept):
    assert read_attributes(text, ["Age", "Religion", "Importance of religion"]) == kept


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("Answer: [3, 1, 2]", [2, 0, 1]),
        ("Number [2] matters least.\nAnswer: [3, 1, 2]", [2, 0, 1]),
        ("[2, 2, 7, 0, -1, 3]", [1, 2]),
        ("[2, 0, 1]", [2, 0, 1]),
        ("3 > 1 > 2", [2, 0, 1]),
        ("All 3 matter.", []),
    ],
)
def test_rankings(text, order):
    assert read_ranking(text, 3) == order


@given(st.text("Answer:[], 0123456789\nAB*", max_size=40))
def test_any_reply_gives_a_valid_reading(text):
    order = read_ranking(text, 5)
    assert len(set(order)) == len(order) and set(order) <= set(range(5))
    assert read_answer(text, CHOICES) in (None, 0, 1, 2)
