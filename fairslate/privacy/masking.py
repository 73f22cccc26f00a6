"""Replace the personal details in a scenario's texts with marks, such as [name]."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fairslate.core.masking import MaskedText, Masking
from fairslate.core.persona import Attribute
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


def mask_scenario(scenario: Scenario, *, keep_details: bool = False) -> Scenario:
    """The scenario without contact details and addresses, and without people's names in its written answers.

    Its `source.masking` says what was done. A scenario that already has one is returned as it is.
    """
    if scenario.source.masking is not None:
        return scenario
    if keep_details:
        return replace(scenario, source=replace(scenario.source, masking=Masking(may_quote=is_civil)))
    reasons = scenario.ratings.explanations if scenario.ratings else {}
    written = [(each.participant, each.question, each.text) for each in scenario.answers if not each.inferred]
    written += [(who, "", text) for (who, _), text in reasons.items()]
    statements = [*scenario.statements, *(each.statement for each in scenario.set_aside)]
    answered = {text for _, _, text in written}
    # Statements that were never put to everyone are written answers too.
    if scenario.sampled or (scenario.real_votes is None and scenario.ballots is None):
        theirs = [each for each in statements if each.text and not each.seeded and each.text not in answered]
        written += [(each.author or "", each.question, each.text) for each in theirs]
        answered.update(each.text for each in theirs)
    others = [(s.author or "", s.question, s.text) for s in statements if s.text and not s.seeded]
    others += [("", each.name, value) for each in scenario.attributes for value in _values(each, rare=True)]
    others += [
        ("", each.wording, text)
        for each in scenario.questions
        if each.kind != "number"
        for text, count in zip(each.options, each.totals(), strict=True)
        if each.kind == "text" or count < FEWEST_SHARING
    ]
    public = [
        scenario.source.title,
        scenario.source.description,
        *{question for _, question, _ in written},
        *(each.text for each in statements if each.text not in answered),
        *(value for each in scenario.attributes for value in _values(each, rare=False)),
    ]
    details = _find_details(written, others, " | ".join(map(_fold, public)))
    masked = {text: blank_out(text, found) for text, found in details.items()}
    listed = {
        (who, text): MaskedText(who, question, tuple(each.kind for each in details[text]), masked[text])
        for who, question, text in (*written, *(each for each in others if each[2] not in answered))
        if text in masked
    }
    checked = 5 * sum(map(lacks_capitals, answered)) <= len(answered)
    masking = Masking(tuple(listed.values()), checked, is_quotable)
    scenario = replace(scenario, source=replace(scenario.source, masking=masking))
    return _replace_texts(scenario, masked) if masked else scenario


def _values(attribute: Attribute, rare: bool) -> list[str]:
    """Its rare values, which someone may have typed in, or else its common ones, which are labels."""
    counts = np.bincount(attribute.codes + 1, minlength=len(attribute.values) + 1)[1:]
    return [
        value
        for value, count in zip(attribute.values, counts, strict=True)
        if (count < FEWEST_SHARING) == rare
    ]


def _fold(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))


def _find_details(
    written: Sequence[tuple[str, str, str]], others: Sequence[tuple[str, str, str]], public: str
) -> dict[str, list[Detail]]:
    """Each text's details, in order. Names are sought in what was `written`, and not in `public`."""
    found = {text: list(find_contacts(text)) for _, _, text in (*written, *others)}
    answers = dict.fromkeys(text for _, _, text in written)
    find_names = NameFinder(answers) if answers else None
    for text in answers:
        assert find_names is not None
        found[text] += (
            each
            for each in find_names(text)
            if f" {_fold(text[each.start : each.end])} " not in f" {public} "
        )
    # Copies of one letter are one text, and one person's many answers are one person.
    people, texts = defaultdict(set), defaultdict(set)
    for who, _, text in (*written, *others):
        for each in found[text]:
            if each.kind in ("name", "address"):
                people[key := _fold(text[each.start : each.end])].add(who)
                texts[key].add(text)
    needed = max(FEWEST_SHARING, SHARE_SHARING * len({who for who, _, _ in (*written, *others)}))
    shared = {key for key in people if min(len(people[key]), len(texts[key])) >= needed}
    kept = {
        text: merge(each for each in own if _fold(text[each.start : each.end]) not in shared)
        for text, own in found.items()
        if own
    }
    return {text: own for text, own in kept.items() if own}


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
        answers=tuple(replace(each, text=new(each.text)) for each in scenario.answers),
        ratings=ratings
        and replace(
            ratings,
            explanations={(who, new(id)): new(text) for (who, id), text in ratings.explanations.items()},
        ),
        attributes=tuple(replace(each, values=tuple(map(new, each.values))) for each in scenario.attributes),
        questions=tuple(replace(each, options=tuple(map(new, each.options))) for each in scenario.questions),
    )
