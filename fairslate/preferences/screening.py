"""Settle the comparisons that no method needs to see."""

from __future__ import annotations

from collections.abc import Sequence

from fairslate.core.errors import InputError
from fairslate.preferences.comparison import Comparer, Comparison, Judgement, Preference
from fairslate.preferences.mentions import name_key


def screen(comparison: Comparison) -> Judgement | None:
    """The judgement on an empty text or a faulty pair, and None for a real question."""
    a, b = name_key(comparison.a.name), name_key(comparison.b.name)
    if not a or not b:
        return Judgement(None, note="An option's name is empty. Fill it in.", failure="invalid")
    if a == b:
        return Judgement(
            None, note="A and B are the same option. Name two different ones.", failure="invalid"
        )
    if not comparison.text.strip():
        return Judgement(Preference.NONE, note="The text is empty.")
    return None


def worth_asking(comparisons: Sequence[Comparison]) -> list[Comparison]:
    return [comparison for comparison in comparisons if screen(comparison) is None]


def judge_all(comparer: Comparer, comparisons: Sequence[Comparison]) -> list[Judgement]:
    """One judgement for each comparison. The method sees the real questions only, without their labels."""
    asked = [Comparison(c.text, c.a, c.b, None, c.id, c.others) for c in worth_asking(comparisons)]
    answers = list(comparer.judge(asked)) if asked else []
    if len(answers) != len(asked) or not all(isinstance(answer, Judgement) for answer in answers):
        raise InputError(f"{type(comparer).__name__}.judge must return one Judgement for each comparison.")
    remaining = iter(answers)
    return [screen(comparison) or next(remaining) for comparison in comparisons]
