"""Find what people raised in their written answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
from fairslate.keypoints.edits import Edit, read_edits, read_withheld
from fairslate.keypoints.finding import Method, find_themes
from fairslate.keypoints.naming import naming_request, write_themes
from fairslate.keypoints.readers import open_readers
from fairslate.keypoints.result import Themes
from fairslate.keypoints.theme_list import Listed, read_theme_list
from fairslate.models import CostEstimate, ModelSettings, Request, connect
from fairslate.privacy.withholding import protect_texts

MOST_THEMES = 200
_MANY_ANSWERS = 5000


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
    embeddings: Any = "auto",
    judge: Any = "auto",
    proposal: str | None = None,
    theme_list: Any = None,
    edits: Any = None,
    withhold: Any = None,
    seed: int = 0,
    **settings: Any,
) -> Themes | CostEstimate:
    """For each question, the themes, key points and sides of its answers. `save` writes the page.

    Args:
        number: the themes for each question. By default the data decide.
        embeddings: `auto` chooses by the answers' language. It also takes `small`, `multilingual`, a model's
            name or folder, or None for the words alone, which needs no download.
        judge: the entailment model that checks points and sides. `auto` chooses by the language, and is None
            where `embeddings` is. It also takes a model's name or folder, or None.
        proposal: a sentence for the answers to be for or against, if the question does not put one.
        theme_list: an edited `theme-list.csv`, or a list of your own themes.
        edits: an edited `themes.csv`, in which single answers have another theme or side.
        withhold: a file or list of texts that are counted, but never quoted.
        settings: `llm`, and the other model keywords of `run`. That model names themes and drafts points.
    """
    check_scenario(scenario)
    scenario = protect_texts(scenario, read_withheld(withhold), statements_too=not scenario.answers)
    check_number("number", number, 1, MOST_THEMES)
    check_number("seed", seed, 0)
    refuse_unknown(settings, keywords_of(ModelSettings))
    model, asked = build_options(ModelSettings, settings), _by_question(scenario)
    if model.dry_run and model.llm is None:
        raise InputError("[[--dry-run]] needs a language model. Add [[--llm]].")
    listed = [] if theme_list is None else read_theme_list(theme_list)
    moved = [] if edits is None else read_edits(edits)
    _check_against(asked, listed, moved)
    texts = [answer.text for answers in asked.values() for answer in answers]
    readers = open_readers(texts, embeddings, judge, model)
    if proposal and readers.judge is None:
        raise InputError("[[--proposal]] needs a judge to read the sides. Add [[--judge local]].")
    if readers.model and len(texts) > _MANY_ANSWERS and not model.dry_run:
        # Loading briefly takes much memory, and may fail. Both are better before minutes of embedding.
        readers.model.load()
    ledger, unsent = model.open_ledger(), list[Request]()
    client = None if model.llm is None else connect(model, ledger)

    def rehearse(question: str, quotes: Sequence[Sequence[str]]) -> tuple[list[str], list[list[str]]]:
        unsent.append(naming_request(question, quotes))
        return [""] * len(quotes), []

    weights = scenario.weights
    method = Method(
        readers.embed,
        None if model.dry_run else readers.judge,
        rehearse if model.dry_run else partial(write_themes, client) if client else None,
        number,
        (proposal or "").strip(),
        may_quote=scenario.source.may_quote,
        weights=None if weights is None else dict(zip(scenario.participants, weights.tolist(), strict=True)),
        seed=seed,
    )
    questions = []
    for question, answers in progress.track(asked.items(), "Finding the themes"):
        own = replace(
            method,
            listed=[each for each in listed if each.question in ("", question)],
            edits=[each for each in moved if each.question in ("", question)],
        )
        found = find_themes(question, answers, own)
        questions.append(replace(found, empty=scenario.source.empty_answers.get(question, {})))
    if model.dry_run:
        return CostEstimate.of(unsent)
    warnings = []
    if client and (missing := ledger.usage.missing_answers):
        warnings.append(
            f"{client.name} gave no usable names for {missing} of the questions, so their labels stay."
        )
    if any(edit.side for edit in moved) and not any(each.sides for each in questions):
        warnings.append("The edits give sides, but no question has any, so those edits were not used.")
    return Themes(
        scenario.source,
        tuple(questions),
        readers.embeddings_name,
        client.name if client else None,
        seed,
        bool(listed),
        (*readers.warnings, *warnings),
        ledger.transcript() if client else "",
        readers.judge_name,
        readers.language,
        readers.revisions(),
    )


def _check_against(
    asked: Mapping[str, Sequence[Answer]], listed: Sequence[Listed], edits: Sequence[Edit]
) -> None:
    """Stop if the facilitator's files name a question or a participant that the input lacks."""
    for option, rows in (("[[--theme-list]]", listed), ("[[--edits]]", edits)):
        if strangers := {row.question for row in rows} - {"", *asked}:
            raise InputError(
                f"{option} has the question {one_line(min(strangers), 80)!r}, and the input has none such. "
                "Copy it from theme-list.csv, or leave the cell empty for every question."
            )
    people = {answer.participant for answers in asked.values() for answer in answers}
    if strangers := {edit.participant for edit in edits} - people:
        raise InputError(
            f"[[--edits]] has the participant {one_line(min(strangers), 80)!r}, who wrote no answer. "
            "Copy the id from themes.csv."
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
