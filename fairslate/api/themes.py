"""Find what people raised in their written answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, overload

from fairslate.api.select import check_scenario
from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.options import build_options, check_number, keywords_of, refuse_unknown
from fairslate.core.persona import Answer
from fairslate.core.scenario import Scenario
from fairslate.core.text import one_line
from fairslate.keypoints.naming import model_names, naming_request
from fairslate.keypoints.question import Namer, themes_of
from fairslate.keypoints.result import Themes
from fairslate.keypoints.theme_list import read_theme_list
from fairslate.models import CostEstimate, ModelSettings, Request, connect
from fairslate.models.embeddings import NAMED, open_embeddings
from fairslate.text.keywords import language_of

MOST_THEMES = 200


@overload
def themes(
    scenario: Scenario, number: int | None = ..., *, dry_run: Literal[False] = ..., **settings: Any
) -> Themes: ...
@overload
def themes(
    scenario: Scenario, number: int | None = ..., *, dry_run: Literal[True], **settings: Any
) -> CostEstimate: ...
def themes(
    scenario: Scenario,
    number: int | None = None,
    *,
    embeddings: Any = "small",
    theme_list: Any = None,
    seed: int = 0,
    **settings: Any,
) -> Themes | CostEstimate:
    """For each question, the themes that its answers raise, with counts and quotes. `save` writes the page.

    The `number` of themes follows the data unless you set it. `embeddings` is `small`, `multilingual`, a
    model's name or folder, or None for the words alone. `theme_list` is an edited `theme-list.csv`, or a list
    of your own themes. With `llm`, and the other model keywords of `run`, a model names and merges them.
    """
    check_scenario(scenario)
    check_number("number", number, 1, MOST_THEMES)
    check_number("seed", seed, 0)
    refuse_unknown(settings, keywords_of(ModelSettings))
    model, asked = build_options(ModelSettings, settings), _by_question(scenario)
    if model.dry_run and model.llm is None:
        raise InputError("[[--dry-run]] needs a language model. Add [[--llm]].")
    listed = [] if theme_list is None else read_theme_list(theme_list)
    if strangers := {each.question for each in listed} - {"", *asked}:
        raise InputError(
            f"[[--theme-list]] has the question {one_line(min(strangers), 80)!r}, and the input has none "
            "such. "
            "Copy it from theme-list.csv, or leave the cell empty for every question."
        )
    embed, ledger = open_embeddings(embeddings, cache=bool(model.cache)), model.open_ledger()
    client = None if model.llm is None else connect(model, ledger)
    unsent: list[Request] = []

    def rehearse(question: str, labels: Sequence[str], quotes: Sequence[Sequence[str]]) -> list[str]:
        unsent.append(naming_request(question, labels, quotes))
        return [""] * len(labels)

    namer: Namer | None = rehearse if model.dry_run else partial(model_names, client) if client else None
    weights = (
        None
        if scenario.weights is None
        else dict(zip(scenario.participants, scenario.weights.tolist(), strict=True))
    )
    questions = []
    for question, answers in progress.track(asked.items(), "Finding the themes"):
        own = [each for each in listed if each.question in ("", question)]
        found = themes_of(question, answers, embed, number=number, listed=own, namer=namer, seed=seed)
        questions.append(
            replace(found, empty=scenario.source.empty_answers.get(question, {}), weights=weights)
        )
    if model.dry_run:
        return CostEstimate.of(unsent)
    name, warnings = None if embed is None else str(getattr(embed, "name", "your own")), []
    texts = [answer.text for answers in asked.values() for answer in answers[:500]]
    if name == NAMED["small"] and language_of(texts) not in ("en", None):
        warnings.append(
            "The answers are not in English, the only language of these embeddings. Try multilingual."
        )
    if client and (missing := ledger.usage.missing_answers):
        warnings.append(
            f"{client.name} gave no usable names for {missing} of the questions, so their labels stay."
        )
    return Themes(
        scenario.source,
        tuple(questions),
        name,
        client.name if client else None,
        seed,
        bool(listed),
        tuple(warnings),
        ledger.transcript() if client else "",
    )


def _by_question(scenario: Scenario) -> dict[str, list[Answer]]:
    """The written answers or, in a conversation that has none, the statements that were not rejected."""
    answers = [answer for answer in scenario.answers if not answer.inferred]
    if not answers:
        unjudged = (each.statement for each in scenario.set_aside if each.reason == "too-new")
        statements = (each for each in (*scenario.statements, *unjudged) if each.text)
        answers = [Answer(each.author or f"statement {each.id}", each.text) for each in statements]
    if not answers:
        raise InputError("Themes need written answers or statements, and this input has only numbers.")
    asked: dict[str, list[Answer]] = defaultdict(list, {q: [] for q in scenario.source.empty_answers})
    for answer in answers:
        asked[answer.question].append(answer)
    return asked
