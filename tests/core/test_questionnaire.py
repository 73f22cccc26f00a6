import pytest

from fairslate.core.questionnaire import SurveyQuestion


@pytest.mark.parametrize(
    ("choices", "sides"),
    [
        ("Very|Somewhat|Not too|Not at all|Refused", [0, 0, 1, 1, 1]),
        ("Major|Minor|Not a reason|Refused", [0, 0, 1, 1]),
        (
            "Helps a lot|Helps a little|Hurts a little|Hurts a lot|Neither helps nor hurts|Refused",
            [0, 0, 1, 1, 1, 1],
        ),
        ("Men|Women|No difference|Refused", [0, 1, 1, 1]),
        ("1|2|3|4|-1", [0, 0, 1, 1, 1]),
        ("-2|-1|1|2", [0, 0, 1, 1]),
        ("Yes|No|Refused", [0, 1, 2]),
    ],
)
def test_four_or_more_choices_collapse_to_two(choices, sides):
    question = SurveyQuestion("q", "?", tuple(choices.split("|")))
    assert [question.side(choice) for choice in range(len(sides))] == sides


def test_choices_with_no_order_are_never_collapsed():
    question = SurveyQuestion("q", "?", ("Bus", "Car", "Foot", "Tram"), ordered=False)
    assert [question.side(choice) for choice in range(4)] == [0, 1, 2, 3]


def test_minus_one_is_a_refusal_only_among_codes_that_count_from_one():
    assert SurveyQuestion("q", "?", ("1", "2", "-1")).scale == (-1, 1, None)
    assert SurveyQuestion("q", "?", ("1", "0", "-1")).scale == (-1, 0, 1)
