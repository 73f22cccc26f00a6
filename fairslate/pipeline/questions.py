"""The answers to each question of a survey: everyone's, and those of each kind of people."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from fairslate.analysis.slates.profiles import name_value
from fairslate.analysis.slates.small_groups import (
    MOST_VALUES,
    SMALLEST_CELL,
    may_show,
    order_values,
    pool_rare_values,
)
from fairslate.core.arrays import Flags, Floats
from fairslate.core.persona import Attribute
from fairslate.core.question import Question
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE
from fairslate.keypoints.question import QuestionThemes
from fairslate.report.language import Sentence
from fairslate.text.sentences import word_count

SIDES = {"against": Sentence("Against"), "neither": Sentence("Neither"), "for": Sentence("For")}
#: A question is split by at most this many attributes, and by fewer where there are very many questions.
MOST_SPLITS, _MOST_TABLES = 8, 300
_THEMES_SPLIT, _A_SENTENCE = 6, 5


@dataclass(frozen=True)
class Spread:
    """How the `people` of one group answered: a count for each option, and its share by weight."""

    label: str
    people: int
    counts: Sequence[int]
    shares: Sequence[float]


@dataclass(frozen=True)
class Split:
    """A question's answers by one attribute. It is `partial` if some of its groups are hidden."""

    name: str
    groups: Sequence[Spread]
    partial: bool


@dataclass(frozen=True, eq=False)
class Summary:
    """One question as the report shows it. A text question's `options` are its sides and largest themes.

    On a scale, `votes` says of each option whether it agrees (1), disagrees (-1) or does neither (0).
    """

    question: Question
    options: Sequence[str]
    votes: Sequence[int]
    everyone: Spread
    splits: Sequence[Split]
    themes: QuestionThemes | None


def facts_first(scenario: Scenario) -> list[Attribute]:
    """The attributes, with those that describe a person before those that are a choice of theirs."""
    choices = {each.wording for each in scenario.questions if each.kind != "fact"}
    return sorted(scenario.attributes, key=lambda each: each.name in choices)


def describe_agreeing(scenario: Scenario) -> dict[str, str]:
    """The answers that count as agreeing, for each statement that is a question or a ranked option, by id."""
    texts, meanings = {each.id: each.text for each in scenario.statements}, dict[str, str]()
    for question in scenario.questions:
        if question.kind == "ranking":
            meanings |= dict.fromkeys(question.statements, Sentence("ranked in the upper half"))
        for id in question.statements if question.kind == "scale" else ():
            agreeing = [o for o, vote in zip(question.options, question.votes, strict=True) if vote == AGREE]
            if agreeing and not is_a_claim(texts.get(id, "")) and "agree" not in agreeing[-1].casefold():
                meanings[id] = (
                    " / ".join(agreeing) if len(agreeing) < 3 else f"{agreeing[0]} – {agreeing[-1]}"
                )
    return meanings


def is_a_claim(text: str) -> bool:
    """Whether a row of a survey reads as something to agree with, and not as a question or a label."""
    return word_count(text) >= _A_SENTENCE and not {"?", "？"} & set(text)


def summarise_questions(
    scenario: Scenario, camps: Attribute | None, themes: dict[Question, QuestionThemes]
) -> list[Summary]:
    """Every question in its order, split by the camps and by the attributes. A fact is not split."""
    usable = [a for a in map(pool_rare_values, facts_first(scenario)) if 2 <= len(a.values) <= MOST_VALUES]
    most = min(MOST_SPLITS, _MOST_TABLES // max(1, len(scenario.questions)))
    attributes = [*usable[:most], *([camps] if camps else [])]
    weights = np.ones(scenario.n) if scenario.weights is None else scenario.weights
    summaries = []
    for question in scenario.questions:
        options, votes, given, answered = _tabulate(question, scenario, themes.get(question))
        splits = [
            _split(attribute, given, answered, weights)
            for attribute in (attributes if question.kind != "fact" and options else ())
            if attribute.name != question.wording
        ]
        everyone = _spread(Sentence("Everyone"), given[answered], weights[answered])
        summaries.append(Summary(question, options, votes, everyone, splits, themes.get(question)))
    return summaries


def _tabulate(
    question: Question, scenario: Scenario, themes: QuestionThemes | None
) -> tuple[Sequence[str], Sequence[int], Flags, Flags]:
    """The options to show, their votes, people × options of who gave each, and who answered."""
    answered = np.isin(np.arange(scenario.n), question.answered)
    if themes is not None:
        return _tabulate_themes(themes, scenario)
    if question.kind == "scale":
        points = [point for point, vote in enumerate(question.votes) if vote is not None]
        points.sort(key=lambda point: question.votes[point] or 0)
        given = question.answers[:, None] == points
        votes = [question.votes[point] or 0 for point in points]
        return [question.options[point] for point in points], votes, given, given.any(axis=1)
    if question.answers.ndim == 2:
        given = question.answers == 1 if question.kind == "ranking" else question.answers > 0
        # An option that few picked may have been typed in, unless it was put to the vote.
        public = (question.answers > 0).sum(axis=0) >= SMALLEST_CELL
        public |= np.array([bool(id) for id in question.statements] or False)
        order = [each for each in np.argsort(-given.sum(axis=0), kind="stable").tolist() if public[each]]
        return [question.options[each] for each in order], (), given[:, order], answered
    # One set of people is cut up in one way only, or two cuts could be subtracted from each other.
    values = next((each for each in scenario.attributes if each.name == question.wording), None)
    own_order = values is None and question.ordered
    values = pool_rare_values(values or Attribute("", question.options, question.answers))
    order = list(range(len(values.values))) if own_order else order_values(values.values)
    return [values.values[code] for code in order], (), values.codes[:, None] == order, answered


def _tabulate_themes(
    found: QuestionThemes, scenario: Scenario
) -> tuple[Sequence[str], Sequence[int], Flags, Flags]:
    # To split a small theme by ward and age would tell who wrote its quotes.
    themes = list(takewhile(lambda theme: theme.people >= SMALLEST_CELL, found.themes[:_THEMES_SPLIT]))
    sides = list(SIDES) if found.sides else []
    position = {who: place for place, who in enumerate(scenario.participants)}
    given, answered = (
        np.zeros((scenario.n, len(sides) + len(themes)), np.bool_),
        np.zeros(scenario.n, np.bool_),
    )
    for placing in (each for each in found.placings if each.answered):
        person, raised = position[placing.participant], {each.theme for each in placing.mentions}
        answered[person] = True
        given[person] |= np.array(
            [*(placing.side == side for side in sides), *(each in raised for each in range(len(themes)))],
            bool,
        )
    return [*(SIDES[side] for side in sides), *(theme.label for theme in themes)], (), given, answered


def _spread(label: str, given: Flags, weights: Floats) -> Spread:
    # Summed alike, the weights of a unanimous group give exactly 1.
    shares = [float(weights[each].sum() / weights.sum()) if len(given) else 0.0 for each in given.T]
    return Spread(label, len(given), given.sum(axis=0).tolist(), shares)


def _split(attribute: Attribute, given: Flags, answered: Flags, weights: Floats) -> Split:
    members = [answered & (attribute.codes == code) for code in range(len(attribute.values))]
    sizes = np.sum(members, axis=1)
    shown = may_show(sizes[:, None], answered.sum(keepdims=True))[:, 0]
    groups = [
        _spread(name_value(attribute, code), given[members[code]], weights[members[code]])
        for code in order_values(attribute.values)
        if shown[code]
    ]
    return Split(attribute.name, groups, bool(sizes[~shown].any()))
