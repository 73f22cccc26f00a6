"""From participants' texts to the preferences that they state, and on into their personae."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from fairslate.core.persona import Answer
from fairslate.core.progress import track
from fairslate.core.scenario import Scenario
from fairslate.core.text import counted
from fairslate.preferences.comparison import Comparison, Judgement, Option, Preference
from fairslate.preferences.mentions import find_mentions

QUESTION = "Preference between options"
_LONGEST_QUOTE = 320
_SENTENCE_END = re.compile(r"[.!?]\s+|[\n。]")


@dataclass(frozen=True)
class Stance:
    """One participant's view of one pair, however often they gave it. On a `tie`, neither is ahead."""

    participant: str
    winner: str
    loser: str
    tie: bool
    quote: str

    @property
    def sentence(self) -> str:
        if self.tie:
            return f"Ranks {self.winner} and {self.loser} level."
        return f"Prefers {self.winner} to {self.loser}."


def written_texts(scenario: Scenario) -> list[Answer]:
    """Everything that people wrote themselves: answers, statements, and reasons for ratings.

    Statements that were rejected or struck out are left out, so that no report quotes them.
    """
    too_new = (aside.statement for aside in scenario.set_aside if aside.reason == "too-new")
    texts = [answer for answer in scenario.answers if not answer.inferred]
    texts += [
        Answer(statement.author, statement.text)
        for statement in (*scenario.statements, *too_new)
        if statement.author is not None and statement.origin == "participant"
    ]
    if scenario.ratings is not None:
        texts += [Answer(who, reason) for (who, _), reason in scenario.ratings.explanations.items()]
    distinct = {(answer.participant, answer.text): answer for answer in texts if answer.text.strip()}
    return list(distinct.values())


def mentioned_pairs(
    texts: Sequence[Answer], options: Sequence[Option]
) -> tuple[list[Comparison], Counter[str]]:
    """A comparison for each pair in a text, with its author as `id`, and how many texts name each option."""
    comparisons = []
    mentions: Counter[str] = Counter()
    for answer in track(texts, "Looking for the options"):
        named = [options[index] for index in sorted({m.option for m in find_mentions(answer.text, options)})]
        mentions.update(option.name for option in named)
        for a, b in combinations(named, 2):
            others = tuple(option for option in named if option not in (a, b))
            comparisons.append(Comparison(answer.text, a, b, id=answer.participant, others=others))
    return comparisons, mentions


def stances(comparisons: Sequence[Comparison], judgements: Sequence[Judgement]) -> list[Stance]:
    """One stance for each participant and pair: the side that they took more often, or else a tie."""
    said: dict[tuple[str, str, str], list[tuple[Preference, Comparison]]] = defaultdict(list)
    for row, judgement in zip(comparisons, judgements, strict=True):
        if judgement.preference not in (None, Preference.NONE):
            said[row.id, row.a.name, row.b.name].append((Preference(judgement.preference), row))
    found = []
    for (participant, a, b), views in said.items():
        counts = Counter(preference for preference, _ in views)
        lead = counts[Preference.A] - counts[Preference.B]
        side = Preference.A if lead > 0 else Preference.B if lead < 0 else Preference.EQUAL
        # Someone who took each side equally often is quoted on both.
        evidence = {preference: row for preference, row in views if preference is side or not lead}
        quoted = " / ".join(map(quote, evidence.values()))
        found.append(Stance(participant, *((b, a) if lead < 0 else (a, b)), tie=not lead, quote=quoted))
    return found


def quote(comparison: Comparison) -> str:
    """The author's own words: a short text whole, or the sentences in which the two options come closest."""
    text = comparison.text.strip()
    if len(text) <= _LONGEST_QUOTE:
        return text
    mentions = [
        m for m in find_mentions(text, (comparison.a, comparison.b, *comparison.others)) if m.option < 2
    ]
    meetings = [(one.start, other.end) for one, other in pairwise(mentions) if one.option != other.option]
    start, end = min(meetings, key=lambda span: span[1] - span[0], default=(0, 0))
    breaks = [match.end() for match in _SENTENCE_END.finditer(text)]
    start = max([start - _LONGEST_QUOTE // 2, 0, *(place for place in breaks if place <= start)])
    end = min([end + _LONGEST_QUOTE // 2, len(text), *(place for place in breaks if place > end)])
    passage = text[start:end].strip()
    if len(passage) > 2 * _LONGEST_QUOTE:
        passage = f"{passage[:_LONGEST_QUOTE]} … {passage[-_LONGEST_QUOTE:]}"
    return "… " * (start > 0) + passage + " …" * (end < len(text))


def with_stances(scenario: Scenario, found: Sequence[Stance], method: str, unread: int = 0) -> Scenario:
    """The scenario with each stance in its holder's implicit persona, marked as inferred."""
    present = set(scenario.participants)
    added = [
        Answer(s.participant, s.sentence, QUESTION, True, None if s.tie else (s.winner, s.loser))
        for s in found
        if s.participant in present
    ]
    kept = [answer for answer in scenario.answers if not (answer.inferred and answer.question == QUESTION)]
    holders = len({answer.participant for answer in added})
    note = (
        f"Preferences between options were read from participants' texts by {method}: "
        f"{counted(len(added), 'preference')} of {counted(holders, 'participant')}. "
        "They are predictions, which help to place people, and never count as votes."
    )
    if unread:
        note += f" {counted(unread, 'mention')} of a pair got no usable answer."
    source = replace(scenario.source, notes=(*scenario.source.notes, note))
    return replace(scenario, answers=(*kept, *added), source=source)
