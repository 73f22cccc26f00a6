"""Predict people's answers from their personae, and score the predictions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.questionnaire import Respondent, Survey, SurveyQuestion
from fairslate.core.text import counted
from fairslate.models import CostEstimate
from fairslate.oracles.proxies.opinions.methods import setting_of, training_of
from fairslate.oracles.proxies.opinions.recipe import RECIPES
from fairslate.prediction import protocol
from fairslate.prediction.options import Options, check_counts
from fairslate.prediction.outputs import save_prediction
from fairslate.prediction.protocol import TEST_QUESTIONS, HiddenAnswer
from fairslate.prediction.result import PredictionResult
from fairslate.prediction.runs import MethodRun, run_method
from fairslate.scenarios.readers.question_file import read_questions

# With a new question, `population` practises on nearly all of a person's answers, since it will see them all.
_NEARLY_ALL = 0.8


def predict(
    source: Any,
    method: Any = "population",
    *,
    questions: Any = None,
    ask: Any = None,
    history: int | None = None,
    max_questions: int = TEST_QUESTIONS,
    people: int | None = None,
    seed: int = 0,
    seeds: int = 1,
    **options: Any,
) -> Any:
    """Hide some of each person's answers and predict them or, with `ask`, predict answers to new questions.

    Args:
        source: OpinionQA, a table or DataFrame of respondents, a Polis export, or a `Scenario`.
        method: a name, a function of a case, an object with `predict(cases)`, or a list of these to
            compare. The name `prompting` stands for ChOiRe and all its baselines.
        questions: the wording and choices of the source's questions: a file, DataFrame or mapping.
        ask: questions, in the same forms, to put to everyone who has not answered them.
        history: how many of a person's answers a method sees. By default a fifth, or all with `ask`.
        max_questions: the most answers to hide and predict for one person.
        people: predict for this many people, drawn evenly from the topics.
        seeds: repeat with this many seeds, counting up from `seed`, and pool the results.
        options: the command line's other options, such as `llm`, `judge`, `top_k` and `encoding`.

    Returns:
        A `PredictionResult`, or with `dry_run` an estimate of the calls and tokens.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"id": range(4), "Do you like tea?": ["Yes", "Yes", "Yes", "No"]})
    >>> predict(table, "commonest").accuracy
    0.75
    """
    check_counts(
        history=(history, 0),
        max_questions=(max_questions, 1),
        people=(people, 1),
        seed=(seed, 0),
        seeds=(seeds, 1),
    )
    given, methods = Options(options), _name_methods(method)
    survey, asked = _with_asked(given.read(source, questions), ask)
    trainings = [training for training in map(training_of, methods.values()) if training]
    # New questions have no score to spoil, so they may be put to the training people too.
    seen = set() if asked else {id for training in trainings for id in training.seen(survey)}
    unseen = [person for person in survey.respondents if person.id not in seen]
    if not unseen:
        raise InputError(
            "The fine-tuned model was trained on all these people. Predict for others or, "
            "if these are other people with the same ids, give them new ones."
        )
    shown = _history_size(survey, history, bool(asked))
    builder = given.builder(survey, seed, shown, trainings[0].embeddings if trainings else "")

    trials: list[HiddenAnswer] = []
    runs = {name: MethodRun(name, setting_of(each)) for name, each in methods.items()}
    estimate = CostEstimate()
    for current in range(seed, seed + seeds):
        own = _trials(survey, unseen, asked, people, current, history, max_questions)
        trials += own
        own = [replace(trial, case=given.limit(trial.case)) for trial in own]
        # Build them all first, so that a misspelt name is found before anything is paid for.
        predictors = {name: replace(builder, seed=current).build(each) for name, each in methods.items()}
        for name, predictor in predictors.items():
            if not given.model.dry_run:
                runs[name] += run_method(name, runs[name].setting, predictor, own, given.ledger)
            elif hasattr(predictor, "estimate"):
                estimate += predictor.estimate([trial.case for trial in own])
    if given.model.dry_run:
        return replace(
            estimate, samples=tuple({sample.purpose: sample for sample in estimate.samples}.values())
        )

    settings = {
        "seeds": list(range(seed, seed + seeds)),
        "history": history,
        "max_questions": None if asked else max_questions,
    }
    notes = (*survey.notes, *_notes(survey, trials, runs, len(seen), history, given))
    return PredictionResult(
        tuple(trials),
        tuple(runs.values()),
        settings | given.describe(builder.similarity),
        notes,
        given.ledger,
        writer=save_prediction,
    )


def _name_methods(method: Any) -> dict[str, Any]:
    """The methods by the name to show for each."""
    methods: list[Any] = []
    for each in method if isinstance(method, list | tuple) else [method]:
        for part in _split_names(each) if isinstance(each, str) else [each]:
            methods += RECIPES if isinstance(part, str) and part == "prompting" else [part]
    named: dict[str, Any] = {}
    for each in methods:
        name = each if isinstance(each, str) else getattr(each, "__name__", type(each).__name__)
        kind, marker, folder = name.rpartition("finetuned:")
        if marker and os.path.isdir(folder):  # noqa: PTH112
            name = kind + marker + Path(folder).resolve().name  # Reports are shared, and paths are private.
        if not any(each is other or (isinstance(each, str) and each == other) for other in named.values()):
            named[f"{name} ({len(named) + 1})" if name in named else name] = each
    if not named:
        raise InputError("Name at least one method, such as population.")
    return named


def _split_names(names: str) -> list[str]:
    """Names with commas between them, unless this is one model whose folder has a comma in its name."""
    folder = names.removeprefix("hybrid:").removeprefix("finetuned:")
    return [names] if os.path.isdir(folder) else [name.strip() for name in names.split(",")]  # noqa: PTH112


def _with_asked(survey: Survey, ask: Any) -> tuple[Survey, list[SurveyQuestion]]:
    if ask is None:
        return survey, []
    asked = []
    for id, entry in read_questions(ask).items():
        known = survey.questions.get(id, entry.question)
        if set(known.choices) != set(entry.question.choices) or known.text not in (id, entry.question.text):
            raise InputError(
                f"{entry.where}: the input already has another question called {id!r}. "
                "Give this one a new id."
            )
        asked.append(known)
    return replace(
        survey, questions={**survey.questions, **{question.id: question for question in asked}}
    ), asked


def _history_size(survey: Survey, history: int | None, asking: bool) -> float | None:
    """What `population` should expect of a history: a count, a share, or None for the protocol's fifth."""
    if history is not None or asking:
        return _NEARLY_ALL if history is None else history
    split = [
        len(person.history) / len(person.answers)
        for person in survey.respondents
        if person.history is not None and person.answers
    ]
    return min(sum(split) / len(split), _NEARLY_ALL) if split else None


def _trials(
    survey: Survey,
    among: Sequence[Respondent],
    asked: Sequence[SurveyQuestion],
    people: int | None,
    seed: int,
    history: int | None,
    max_questions: int,
) -> list[HiddenAnswer]:
    chosen = protocol.sample_people(
        survey, [person for person in among if asked or person.answers], people, seed=seed
    )
    if asked:
        trials = protocol.ask(survey, chosen, asked, seed=seed, history=history)
    else:
        trials = protocol.hold_out(survey, chosen, seed=seed, history=history, max_questions=max_questions)
    if not trials:
        raise InputError(
            "Everyone has already answered the questions asked. "
            "Leave out [[--ask]] to predict hidden answers."
            if asked
            else "The input holds no multiple-choice answers to predict. Give new questions with [[--ask]]. "
            + " ".join(survey.notes)
        )
    return trials


def _notes(
    survey: Survey,
    trials: Sequence[HiddenAnswer],
    runs: dict[str, MethodRun],
    seen: int,
    history: int | None,
    given: Options,
) -> list[str]:
    notes = []
    sizes = {trial.case.person: len(trial.case.history) for trial in trials}
    if seen:
        notes.append(f"Left out {counted(seen, 'person', 'people')} on whom a fine-tuned model was trained.")
    if trials[0].truth is not None and (silent := sum(not person.answers for person in survey.respondents)):
        notes.append(f"Left out {counted(silent, 'person', 'people')} with no answers to predict.")
    if history is not None and (short := sum(size < history for size in sizes.values())):
        notes.append(
            f"{counted(short, 'person', 'people')} had too few answers for a history of "
            f"{history}, and got a shorter one."
        )
    if trials[0].truth is None and "population" in runs:
        notes.append(
            "population does not read a question's meaning. Where nobody has answered it, "
            "hybrid or choire knows more."
        )
    if unread := sum(p.unfiltered for run in runs.values() for p in run.predictions):
        notes.append(
            f"For {counted(unread, 'prediction')} the filter's reply could not be read, "
            "so every attribute was shown. A more capable --judge may help."
        )
    ranked = any(p.rankings for run in runs.values() for p in run.predictions)
    if ranked and sum(size <= 8 for size in sizes.values()) > len(sizes) / 2:
        notes.append(
            "Most histories hold 8 answers or fewer, so ranking and K hardly matter. Try --history 16."
        )
    if given.model.llm is not None and not given.ledger.exchanges:
        notes.append("No method needed the language model, so nothing was sent to it.")
    return notes
