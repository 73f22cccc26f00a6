"""Fine-tune a small language model to predict people's answers."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.files import check_writable, staged_folder, write_text
from fairslate.core.questionnaire import Respondent, Survey
from fairslate.models.prompts import defuse
from fairslate.oracles.proxies.opinions.choire import estimate_selection
from fairslate.oracles.proxies.opinions.methods import OWN_PERSONA, TRAINED
from fairslate.oracles.proxies.opinions.networks import Network
from fairslate.oracles.proxies.opinions.recipe import RECIPES
from fairslate.oracles.proxies.opinions.seeding import stream
from fairslate.oracles.proxies.opinions.selection import Selection
from fairslate.oracles.proxies.opinions.training import TrainingPlan, train
from fairslate.oracles.proxies.opinions.tuned import (
    FORMAT,
    Training,
    Tuned,
    fitted_input,
    identity_of,
    model_input,
)
from fairslate.prediction import protocol
from fairslate.prediction.options import Options, check_counts
from fairslate.prediction.outputs import save_prediction
from fairslate.prediction.protocol import HiddenAnswer
from fairslate.prediction.result import PredictionResult
from fairslate.prediction.runs import MethodRun, run_method

BASE = "google/flan-t5-small"
CHECKPOINT = "checkpoint.pt"
# The paper's 1e-5 for Flan-T5 suits its 50,000 steps. A CPU takes a few hundred, which need longer strides.
RATES = {"sequence-to-sequence": 5e-4, "causal": 5e-5}


@dataclass(frozen=True)
class FinetuneResult:
    """`evaluation` compares the model before and after, on people whom it was not trained on."""

    folder: Path
    examples: int
    training_people: int
    test_people: int
    training_seconds: float | None = None
    evaluation: PredictionResult | None = None

    def to_json(self) -> dict[str, Any]:
        counts = {
            name: getattr(self, name)
            for name in ("examples", "training_people", "test_people", "training_seconds")
        }
        return {"format": FORMAT, **counts, "evaluation": self.evaluation and self.evaluation.to_json()}


def finetune(
    source: Any,
    out: str | Path,
    *,
    base: str = BASE,
    questions: Any = None,
    examples: int = 1000,
    test_share: float = 0.2,
    test_answers: int = 500,
    history: int | None = None,
    epochs: int = 1,
    batch_size: int = 8,
    learning_rate: float | None = None,
    export_only: bool = False,
    seed: int = 0,
    **options: Any,
) -> Any:
    """Build training examples, train `base` on them, and save the model in `out`.

    With `llm`, the examples hold filtered attributes and the model's top 8 opinions, as in the paper.
    Without, they hold all the attributes and the 8 most similar opinions. The other keywords are the
    options of `fairslate finetune`. Afterwards `predict(..., f"finetuned:{out}")` uses the model.
    The same call again takes up an interrupted training.

    Returns:
        A `FinetuneResult`, or with `dry_run` an estimate of the calls and tokens.
    """
    check_counts(
        examples=(examples, 1), test_answers=(test_answers, 0), history=(history, 0), epochs=(epochs, 1),
        batch_size=(batch_size, 1), seed=(seed, 0),
    )  # fmt: skip
    if learning_rate is not None and not 0 < learning_rate < math.inf:
        raise InputError(f"[[--learning-rate]] must be above 0, not {learning_rate}.")
    given, folder = Options(options), Path(out)
    if len(given.changes.get("top_k", ())) > 1:
        raise InputError("A fine-tuned model sees one number of opinions. Give [[--top-k]] one, such as 8.")
    check_writable(folder)
    survey, earlier = given.read(source, questions), Training.read(base)
    training_people, test_people = _split(
        survey, test_share, earlier.seen(survey) if earlier else set(), seed
    )
    lessons = _sample(survey, training_people, examples, history, seed)
    tests = _sample(survey, test_people, test_answers, history, seed)
    builder = given.builder(survey, seed, history)
    helped = options.get("llm") is not None or options.get("judge") is not None
    selector = builder.selector(RECIPES["dio-llmtop8-fea" if helped else "dio-top8"])
    cases = [trial.case for trial in (*lessons, *tests)]
    if given.model.dry_run:
        return estimate_selection(selector, cases)

    # Loaded first, so that a wrong name is found before the examples are paid for.
    network = None if export_only else Network(base)
    selections, top_k = selector.select(cases), selector.recipe.top_k[0]
    taught = selections[: len(lessons)]
    with staged_folder(folder, "finetune") as scratch:
        write_text(scratch / "train.jsonl", _lines(lessons, taught, top_k))
        write_text(scratch / "test.jsonl", _lines(tests, selections[len(lessons) :], top_k))
    result = FinetuneResult(folder, len(lessons), len(training_people), len(test_people))
    if network is None:
        return result

    def score(name: str, setting: str, model: str) -> MethodRun:
        return run_method(name, setting, Tuned(model, selector, builder.cache, network), tests, given.ledger)

    before = score("untuned", TRAINED if earlier else OWN_PERSONA, base)
    pairs = [
        (fitted_input(network, t.case, s, top_k)[0], defuse(_answer(t)))
        for t, s in zip(lessons, taught, strict=True)
    ]
    rate = learning_rate or RATES["causal" if network.causal else "sequence-to-sequence"]
    plan = TrainingPlan(identity_of(base), pairs, epochs, batch_size, rate, seed)
    result = replace(result, training_seconds=round(train(network, plan, folder / CHECKPOINT), 1))
    with staged_folder(
        folder, "finetune", outdated=("evaluation/**/*",), stale=("*.safetensors", "*.safetensors.index.json")
    ) as scratch:
        network.save(scratch)
        Training.of(base, selector, training_people, earlier).write(scratch)
    if tests:
        runs = (before, score("finetuned", TRAINED, str(folder)))
        settings: dict[str, Any] = {
            "seeds": [seed],
            "history": history,
            "examples": len(pairs),
            "epochs": epochs,
        }
        settings |= {"learning_rate": rate, **given.describe(builder.similarity)}
        evaluation = PredictionResult(
            tuple(tests), runs, settings, survey.notes, given.ledger, writer=save_prediction
        )
        evaluation.save(folder / "evaluation")
        result = replace(result, evaluation=evaluation)
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return result


def _split(
    survey: Survey, test_share: float, seen: set[str], seed: int
) -> tuple[list[Respondent], list[Respondent]]:
    """Training people and test people, with nobody in both, and nobody in the test whom the base has seen."""
    if not 0 <= test_share < 1:
        raise InputError(f"[[--test-share]] must be 0 or more and under 1, not {test_share}.")
    people = [person for person in survey.respondents if person.answers]
    unseen = [person for person in people if person.id not in seen]
    test = protocol.sample_people(survey, unseen, math.ceil(test_share * len(people)), seed=seed)
    held = {person.id for person in test}
    if len(held) == len(people):
        raise InputError(
            "Nobody with answers is left to train on. Lower [[--test-share]], or give more people."
        )
    return [person for person in people if person.id not in held], test


def _sample(
    survey: Survey, people: Sequence[Respondent], count: int, history: int | None, seed: int
) -> list[HiddenAnswer]:
    """`count` trials, spread evenly over the people."""
    each = max(1, math.ceil(count / max(len(people), 1)))
    trials = protocol.hold_out(survey, people, seed=seed, history=history, max_questions=each)
    if len(trials) < count:
        trials = protocol.hold_out(survey, people, seed=seed, history=history, max_questions=count)
    kept = stream(seed, "examples").sample(range(len(trials)), min(count, len(trials)))
    return [trials[position] for position in sorted(kept)]


def _answer(trial: HiddenAnswer) -> str:
    return trial.case.question.choices[trial.truth or 0]


def _lines(trials: Sequence[HiddenAnswer], selections: Sequence[Selection], top_k: int) -> str:
    records = (
        {
            "participant": trial.case.person,
            "question": trial.case.question.id,
            "input": model_input(trial.case, selection, top_k),
            "output": _answer(trial),
        }
        for trial, selection in zip(trials, selections, strict=True)
    )
    return "".join(json.dumps(record) + "\n" for record in records)
