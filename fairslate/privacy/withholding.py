"""Texts that the facilitator does not want quoted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.core.text import one_line
from fairslate.privacy.masking import mask_scenario
from fairslate.text.terms import plain


def protect_texts(
    scenario: Scenario, withheld: Iterable[str] = (), *, statements_too: bool = False
) -> Scenario:
    """The scenario, masked, in which no text that holds one of the `withheld` phrases may be quoted.

    Case, spacing and punctuation are ignored. A phrase that no text holds is an error: it may be mistyped,
    and the answer that was meant would then be published. Only written answers can be withheld, unless the
    caller treats `statements_too` as answers.
    """
    scenario, phrases = mask_scenario(scenario), {plain(each): each for each in withheld if plain(each)}
    if not phrases:
        return scenario
    texts = {each.text for each in scenario.answers}
    if statements_too:
        texts.update(each.text for each in (*scenario.statements, *(a.statement for a in scenario.set_aside)))
    everything = "\n".join(map(plain, texts))
    if unused := [phrase for spelling, phrase in phrases.items() if spelling not in everything]:
        raise InputError(
            f"[[--withhold]]: no written answer holds {one_line(unused[0], 60)!r}. "
            "Copy a few words from the answer, without any name or contact detail."
        )
    masking = scenario.source.masking
    assert masking is not None
    masking = replace(masking, may_quote=partial(_may_quote, masking.may_quote, list(phrases)))
    return replace(scenario, source=replace(scenario.source, masking=masking))


def _may_quote(allowed: Callable[[str], bool], phrases: Sequence[str], text: str) -> bool:
    return allowed(text) and not any(map(plain(text).__contains__, phrases))
