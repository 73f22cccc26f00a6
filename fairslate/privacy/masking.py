"""Replace the personal details in a scenario's texts with marks, such as [name]."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fairslate.core.masking import MaskedText, Masking
from fairslate.core.persona import Answer, Attribute
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.privacy.contacts import Detail, blank_out, find_contacts, merge
from fairslate.privacy.lists import own_words
from fairslate.privacy.names import NameFinder, lacks_capitals, may_hold_name

#: A name or address is public if this many people, and this share of all who wrote, use it.
FEWEST_SHARING, SHARE_SHARING = 5, 0.02
_WORD = re.compile(r"\w+")


def is_civil(text: str) -> bool:
    """Whether a text is free of the commonest insults."""
    return own_words("insults").isdisjoint(_fold(text).split()) and not any(
        each in text for each in own_words("insults_unspaced")
    )


def is_quotable(text: str) -> bool:
    """Whether a text is civil, and holds no name that masking could have missed for want of capitals."""
    return is_civil(text) and not (lacks_capitals(text) and may_hold_name(text))


class _Texts(NamedTuple):
    """Each text under its writer and its question. Names are sought in those `written`, and not in `others`.

    `public` is the organiser's wording, and whatever was put to everyone.
    """

    written: list[tuple[str, str, str]]
    others: list[tuple[str, str, str]]
    public: list[str]


def mask_scenario(scenario: Scenario, *, keep_details: bool = False) -> Scenario:
    """The scenario without contact details and addresses, and without people's names in its written answers.

    Its `source.masking` says what was done. A scenario that already has one is returned as it is.
    """
    if scenario.source.masking is not None:
        return scenario
    if keep_details:
        return replace(scenario, source=replace(scenario.source, masking=Masking(may_quote=is_civil)))
    texts = _gather_texts(scenario)
    answers = dict.fromkeys(text for _, _, text in texts.written)
    details = _find_details(texts, answers)
    masked = {text: blank_out(text, found) for text, found in details.items()}
    kinds = {text: tuple(each.kind for each in found) for text, found in details.items()}
    places = {(who, text): asked for who, asked, text in (*texts.written, *texts.others) if text in masked}
    listed = tuple(MaskedText(who, asked, kinds[text], masked[text]) for (who, text), asked in places.items())
    checked = 5 * sum(map(lacks_capitals, answers)) <= len(answers)
    source = replace(scenario.source, masking=Masking(listed, checked, is_quotable))
    scenario = replace(scenario, source=source)
    return _replace_texts(scenario, masked) if masked else scenario


def _gather_texts(scenario: Scenario) -> _Texts:
    reasons = scenario.ratings.explanations if scenario.ratings else {}
    written = [(each.participant, each.question, each.text) for each in scenario.answers if not each.inferred]
    written += [(who, "", text) for (who, _), text in reasons.items()]
    answered = {text for _, _, text in written}
    statements = [*scenario.statements, *(each.statement for each in scenario.set_aside)]
    others = [(s.author or "", s.question, s.text) for s in statements if s.text and not s.seeded]
    # Statements that were never put to everyone are written answers too.
    if scenario.sampled or (scenario.real_votes is None and scenario.ballots is None):
        written += [each for each in others if each[2] not in answered]
        answered.update(text for _, _, text in others)
    others += [("", each.name, value) for each in scenario.attributes for value in _values(each, rare=True)]
    others += [
        ("", each.wording, text)
        for each in scenario.questions
        if each.kind != "number"
        for text, count in zip(each.options, each.totals().tolist(), strict=True)
        if text not in answered and (each.kind == "text" or count < FEWEST_SHARING)
    ]
    public = [
        scenario.source.title,
        scenario.source.description,
        *{question for _, question, _ in written},
        *(each.text for each in statements if each.text not in answered),
        *(value for each in scenario.attributes for value in _values(each, rare=False)),
    ]
    return _Texts(written, [each for each in others if each[2] not in answered], public)


def _values(attribute: Attribute, rare: bool) -> list[str]:
    """Its rare values, which someone may have typed in, or else its common ones, which are labels."""
    counts = np.bincount(attribute.codes + 1, minlength=len(attribute.values) + 1)[1:]
    return [
        value
        for value, count in zip(attribute.values, counts, strict=True)
        if (count < FEWEST_SHARING) == rare
    ]


def _fold(text: str) -> str:
    """Unlike `terms.plain`, this parts words at an apostrophe, so that "Lee's" holds "Lee"."""
    return " ".join(_WORD.findall(text.casefold()))


def _find_details(texts: _Texts, answers: Collection[str]) -> dict[str, list[Detail]]:
    """The details of each text that has any, in order. `answers` are the distinct texts that were written."""
    found = {text: list(find_contacts(text)) for text in {*answers, *(each[2] for each in texts.others)}}
    public, find_names = f" {' | '.join(map(_fold, texts.public))} ", NameFinder(answers)
    for text in answers:
        found[text] += (each for each in find_names(text) if f" {_spelling(text, each)} " not in public)
    found = {text: own for text, own in found.items() if own}
    shared = _find_shared([*texts.written, *texts.others], found)
    kept = {
        text: merge(each for each in own if not shared or _spelling(text, each) not in shared)
        for text, own in found.items()
    }
    return {text: own for text, own in kept.items() if own}


def _find_shared(texts: Sequence[tuple[str, str, str]], found: Mapping[str, list[Detail]]) -> set[str]:
    """The names and addresses that many use. Copies of a letter count once, as do one person's answers."""
    needed = max(FEWEST_SHARING, SHARE_SHARING * len({who for who, _, _ in texts}))
    holders = defaultdict(set)
    for text, own in found.items():
        for each in own:
            if each.kind in ("name", "address"):
                holders[_spelling(text, each)].add(text)
    return {
        key
        for key, holding in holders.items()
        if len(holding) >= needed and len({who for who, _, text in texts if text in holding}) >= needed
    }


def _spelling(text: str, detail: Detail) -> str:
    return _fold(text[detail.start : detail.end])


def _replace_texts(scenario: Scenario, masked: Mapping[str, str]) -> Scenario:
    def new(text: str) -> str:
        return masked.get(text, text)

    def restate(each: Statement) -> Statement:
        return replace(each, id=new(each.id), text=new(each.text), sources=tuple(map(new, each.sources)))

    ratings = scenario.ratings
    return replace(
        scenario,
        statements=tuple(map(restate, scenario.statements)),
        set_aside=tuple(replace(each, statement=restate(each.statement)) for each in scenario.set_aside),
        answers=tuple(
            Answer(each.participant, masked[each.text], each.question, each.inferred, each.prefers)
            if each.text in masked
            else each
            for each in scenario.answers
        ),
        ratings=ratings
        and replace(
            ratings,
            explanations={(who, new(id)): new(text) for (who, id), text in ratings.explanations.items()},
        ),
        attributes=tuple(replace(each, values=tuple(map(new, each.values))) for each in scenario.attributes),
        questions=tuple(replace(each, options=tuple(map(new, each.options))) for each in scenario.questions),
    )
