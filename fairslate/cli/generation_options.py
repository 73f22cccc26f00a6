"""The options of `run` that shape how statements are written and judged."""

from functools import partial

from fairslate.cli.option_groups import option, with_options
from fairslate.oracles.proxies import PROXIES
from fairslate.simulation.generation.settings import PROMPTS, GenerationSettings

_option = partial(option, panel="Writing and judging")
_DEFAULT = GenerationSettings()
_OPTIONS = (
    _option(
        "judge", str | None, None, "A cheaper model for the proxies: as --llm, or entailment:MODEL.", "SPEC"
    ),
    _option("judge_base_url", str | None, None, "The judge's server, if not --base-url.", "URL"),
    _option("proxy", str | None, None, f"How proxies predict: {', '.join(PROXIES)}.", "NAME"),
    _option("prompt", str | None, None, f"The writer's prompt: {', '.join(PROMPTS)}.", "FORM"),
    _option("candidates", int | None, None, "Statements written for each seat: 8, or 3 if local.", "N"),
    _option("max_words", int, _DEFAULT.max_words, "The most words in a written statement.", "N"),
    _option(
        "context",
        int | None,
        None,
        "Tokens of people's texts in a writer's prompt: 4000, or 360 if local.",
        "N",
    ),
    _option("panel", int | None, None, "With votes, proxies asked about a winner: 160, or 60 if local.", "N"),
    _option("people", int | None, None, "With no votes, the size of the sample: 200, or 100 if local.", "N"),
    _option("held_out", int, _DEFAULT.held_out, "Real votes on which to test the judge.", "N"),
    _option("ask_everyone", bool, False, "Put every candidate to every proxy. The cost then grows with n."),
    _option(
        "place_everyone", bool, False, "Also match people outside the sample to the slate, at k calls each."
    ),
)

with_generation_options = with_options("generation", _OPTIONS, GenerationSettings)
"""Turns a command's keyword-only parameter `generation: GenerationSettings` into those options."""
