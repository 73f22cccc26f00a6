"""The themes of one question's answers."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from fairslate.core.arrays import Integers
from fairslate.core.persona import Answer
from fairslate.core.scenario import Embed
from fairslate.core.text import counted
from fairslate.keypoints import grouping, labels
from fairslate.keypoints.passages import Letter, passages_of
from fairslate.keypoints.space import space_of
from fairslate.keypoints.theme_list import Listed, apply_theme_list, likeness
from fairslate.text.keywords import Keywords, language_of
from fairslate.text.sentences import word_count

FEWEST_PEOPLE = 10
_SHORT = 4

NamedBy = Literal["words", "facilitator", "model"]
#: From the question, and each theme's label and quotes, a name for each. An empty one leaves the label.
Namer = Callable[[str, Sequence[str], Sequence[Sequence[str]]], Sequence[str]]


@dataclass(frozen=True)
class Theme:
    """`people` raised it, whether for or against. `quotes` are word for word."""

    label: str
    named_by: NamedBy
    people: int
    quotes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class QuestionThemes:
    """`raised[i]` maps each theme of answer i, the main one first, to the passage that raises it.

    `empty` counts what the reader left out, by what the cell held. `clarity` is None where it was not tested.
    `weights` are survey weights by participant, where there are any.
    """

    question: str
    answers: Sequence[Answer]
    themes: tuple[Theme, ...] = ()
    raised: Mapping[int, Mapping[int, str]] = field(default_factory=dict)
    non_answers: Sequence[int] = ()
    letters: Sequence[Letter] = ()
    listed: Sequence[Listed] = ()
    clarity: float | None = None
    empty: Mapping[str, int] = field(default_factory=dict)
    weights: Mapping[str, float] | None = None

    @cached_property
    def shares(self) -> list[float]:
        """For each theme, the share of those who answered in their own words who raised it, by weight."""

        def weight_of(positions: Iterable[int]) -> float:
            people = {self.answers[position].participant for position in positions}
            return (
                len(people) if self.weights is None else math.fsum(self.weights.get(who, 0) for who in people)
            )

        everyone = weight_of([*self.raised, *self.unthemed]) or 1
        return [
            weight_of(position for position, own in self.raised.items() if number in own) / everyone
            for number in range(len(self.themes))
        ]

    def people_among(self, positions: Any) -> int:
        return len({self.answers[position].participant for position in positions})

    @property
    def unthemed(self) -> list[int]:
        apart = {
            *self.raised,
            *self.non_answers,
            *(each for letter in self.letters for each in letter.answers),
        }
        return [position for position in range(len(self.answers)) if position not in apart]

    @property
    def people(self) -> int:
        """Those who answered in their own words."""
        return self.people_among([*self.raised, *self.unthemed])

    @property
    def blank(self) -> int:
        return self.empty.get("", 0)

    @property
    def not_applicable(self) -> int:
        return sum(self.empty.values()) - self.blank + len(self.non_answers)

    @property
    def caution(self) -> str:
        if not self.people:
            return "Nobody answered this in their own words."
        if not self.themes:
            return f"Little was found: no theme is shared among {counted(self.people, 'person', 'people')}."
        if self.people < FEWEST_PEOPLE:
            return f"With only {self.people} people, the themes say little. Read the answers."
        if self.clarity is None:
            return "The answers are too short or too alike to test, so the themes are only counts of words."
        # Shuffled words scatter about 1, and the more widely the fewer the people.
        if self.clarity < 1.08 + 0.4 / self.people**0.5:
            return (
                "Little was found: the answers are hardly more alike than with their words shuffled, so "
                "these groups may be chance. Read the answers before relying on them."
            )
        return ""

    def to_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "people": self.people,
            "themes": [
                vars(theme) | {"quotes": list(theme.quotes), "share": share}
                for theme, share in zip(self.themes, self.shares, strict=True)
            ],
            "no_theme": len(self.unthemed),
            "blank": self.blank,
            "not_applicable": self.not_applicable,
            "letters": [
                {"text": each.text, "people": self.people_among(each.answers)} for each in self.letters
            ],
            "clarity": self.clarity,
            "caution": self.caution,
        }


def themes_of(
    question: str,
    answers: Sequence[Answer],
    embed: Embed | None,
    *,
    number: int | None = None,
    listed: Sequence[Listed] = (),
    namer: Namer | None = None,
    seed: int = 0,
) -> QuestionThemes:
    cut = passages_of(answers)
    found, texts = (
        QuestionThemes(question, answers, non_answers=cut.non_answers, letters=cut.letters),
        cut.texts,
    )
    if not texts:
        return found
    writers = np.unique([answers[position].participant for position in cut.answers], return_inverse=True)[1]
    keywords = Keywords(language_of(texts[:2000]), question)
    both = space_of([*texts, *(each.text for each in listed)], keywords, embed, question, len(texts))
    space, rng = both[: len(texts)], np.random.default_rng(seed)
    groups = grouping.group(
        space, writers, grouping.sample_of(texts, writers, grouping.SAMPLE, rng), number, seed
    )
    theme = _by_size(groups.theme, writers, fewest=2 if number or writers.max() < 50 else 3)
    names = labels.labels(texts, theme, keywords)
    if listed:
        theme, rows = apply_theme_list(theme, groups.fit, names, listed, likeness(space, both[len(texts) :]))
    else:
        rows = [Listed(question, name, name) for name in names]

    def quote(theme: Integers, count: int) -> list[tuple[str, ...]]:
        fit = grouping.centrality(space, theme)
        chosen = (labels.quotes(np.flatnonzero(theme == n), texts, writers, fit, space) for n in range(count))
        return [tuple(texts[position] for position in each) for each in chosen]

    if namer and (open_ := [place for place, row in enumerate(rows) if row.name == row.found]):
        shown = quote(theme, len(rows))
        given = namer(question, [rows[place].name for place in open_], [shown[place] for place in open_])
        for place, name in zip(open_, given, strict=True):
            rows[place] = replace(rows[place], name=name or rows[place].name, generated=name)
    named = {row.name: _named_by(row) for row in rows if row.name}
    theme = np.array([*(list(named).index(row.name) if row.name else -1 for row in rows), -1])[theme]
    sizes = _people(theme, writers, len(named))
    themes = list(map(Theme, named, named.values(), sizes.tolist(), quote(theme, len(named))))
    order = np.argsort(-sizes, kind="stable")
    theme = np.append(np.argsort(order), -1)[theme]
    testable = len(set(texts)) >= FEWEST_PEOPLE and np.median([*map(word_count, texts)]) >= _SHORT
    return replace(
        found,
        themes=tuple(themes[place] for place in order),
        raised=_themes_raised(cut.answers, texts, theme, grouping.centrality(space, theme).tolist()),
        listed=rows,
        clarity=grouping.clarity(texts, writers, keywords, embed, question, seed) if testable else None,
    )


def _named_by(row: Listed) -> NamedBy:
    return "model" if row.name == row.generated else "words" if row.name == row.found else "facilitator"


def _people(theme: Integers, writers: Integers, count: int) -> Integers:
    return np.bincount(np.unique(np.c_[theme, writers][theme >= 0], axis=0)[:, 0], minlength=count)


def _by_size(theme: Integers, writers: Integers, fewest: int) -> Integers:
    """Number the themes from the largest, without those that too few people raised."""
    sizes = _people(theme, writers, 0)
    places = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.append(np.where(sizes >= fewest, places, -1), -1)[theme]


def _themes_raised(
    answers: Sequence[int], texts: Sequence[str], theme: Integers, fit: Sequence[float]
) -> dict[int, dict[int, str]]:
    """An answer's main theme is the one that its passages fit most, in sum."""
    passages: dict[int, dict[int, list[tuple[float, str]]]] = defaultdict(lambda: defaultdict(list))
    for answer, text, number, weight in zip(answers, texts, theme.tolist(), fit, strict=True):
        if number >= 0:
            passages[answer][number].append((weight, text))
    return {
        answer: {n: max(mine[n])[1] for n in sorted(mine, key=lambda n: -sum(w for w, _ in mine[n]))}
        for answer, mine in passages.items()
    }
