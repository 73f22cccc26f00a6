"""How well do proxies predict real votes? The balanced protocol of Fish et al., section 4."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pydantic import Field

from fairslate.analysis.repeats import means, side_by_side
from fairslate.core.arrays import Floats, Integers
from fairslate.core.errors import InputError
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, DISAGREE
from fairslate.experiments.model_studies import datasets
from fairslate.experiments.settings import Count
from fairslate.experiments.study import Chart, Dataset, Findings, Lab, ResultTable, Study
from fairslate.models import CostEstimate
from fairslate.oracles.generative.calibration import auc, without_votes
from fairslate.oracles.generative.judges import Judge, open_judge
from fairslate.oracles.generative.settings import GenerationSettings
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.proxies.forecast import ask_proxy
from fairslate.oracles.proxies.votes.pools import model_of
from fairslate.report import style

Amounts = Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(min_length=1)]
VOTE_MODEL = "vote model"


@dataclass(frozen=True)
class AccuracySettings:
    people: Annotated[Count, "participants drawn from each data set"] = 20
    questions: Annotated[Count, "most votes predicted for each, half of them agrees"] = 20
    known: Annotated[Amounts, "other votes of theirs that a predictor sees; 0 leaves only their words"] = (
        2,
        20,
    )
    judge: Annotated[str, "the model behind the proxies, if not the default for --llm"] = ""
    proxy: Annotated[str, "how proxies predict, as for run --proxy"] = ""


@dataclass(frozen=True, eq=False)
class _Test:
    """The votes to predict, as entries of the real votes, and the scenario that predictors may see."""

    dataset: Dataset
    known: int
    entries: Integers
    visible: Scenario
    questions: list[ApprovalQuestion]


def _tests(settings: AccuracySettings, lab: Lab) -> Iterator[_Test]:
    for dataset in datasets(lab):
        scenario, rng = dataset.scenario, np.random.default_rng(lab.seed)
        votes = scenario.real_votes
        if votes is None:
            raise InputError(f"{dataset.name} has no votes or ratings to test predictions on.")
        drawn = []
        for person in rng.permutation(scenario.n).tolist():
            mine = rng.permutation(np.flatnonzero(votes.participant == person)).tolist()
            fair = [
                e
                for e in mine
                if scenario.statements[votes.statement[e]].author != scenario.participants[person]
            ]
            sides = [[e for e in fair if votes.value[e] == side] for side in (AGREE, DISAGREE)]
            if each := min(max(1, settings.questions // 2), max(1, len(mine) // 4), *map(len, sides)):
                tested = sides[0][:each] + sides[1][:each]
                drawn.append((tested, [e for e in mine if e not in tested]))
            if len(drawn) == settings.people:
                break
        if not drawn:
            raise InputError(f"Nobody in {dataset.name} both agreed and disagreed with something.")
        entries = np.concatenate([tested for tested, _ in drawn])
        for known in settings.known:
            visible = without_votes(
                scenario, np.array([*entries, *(e for _, rest in drawn for e in rest[known:])])
            )
            pairs = zip(votes.participant[entries].tolist(), votes.statement[entries].tolist(), strict=True)
            questions = [
                ApprovalQuestion(visible.persona(person), scenario.statements[column])
                for person, column in pairs
            ]
            yield _Test(dataset, known, entries, visible, questions)


def _judge(test: _Test, settings: AccuracySettings, lab: Lab) -> Judge:
    options = GenerationSettings(judge=settings.judge or None, proxy=settings.proxy or None)
    return open_judge(test.visible, lab.model, options, lab.ledger, lab.seed)


def _predictions(test: _Test, settings: AccuracySettings, lab: Lab) -> Iterator[tuple[str, Floats]]:
    votes, model = test.dataset.scenario.real_votes, model_of(test.visible)
    assert votes is not None and model is not None
    yield VOTE_MODEL, model.chances_of(votes)[test.entries]
    if lab.model.llm is not None or settings.proxy:
        judge = _judge(test, settings, lab)
        yield judge.name, ask_proxy(judge.proxy, test.questions)


def run(settings: AccuracySettings, lab: Lab) -> Findings:
    frames = []
    for test in _tests(settings, lab):
        votes = test.dataset.scenario.real_votes
        assert votes is not None
        for predictor, chances in _predictions(test, settings, lab):
            columns = {
                "data": test.dataset.name,
                "predictor": predictor,
                "known": test.known,
                "participant": [each.persona.participant for each in test.questions],
                "statement": [each.statement.id for each in test.questions],
                "agreed": votes.value[test.entries] == AGREE,
                "chance": chances,
            }
            frames.append(pd.DataFrame(columns))
    rows, by = pd.concat(frames, ignore_index=True), ["data", "predictor", "known"]
    answered = rows.dropna(subset=["chance"]).assign(accuracy=lambda r: (r["chance"] >= 0.5) == r["agreed"])
    people = answered.groupby([*by, "participant"], sort=False)["accuracy"].mean().reset_index()
    table = means(people, by, "accuracy")
    table["median"] = people.groupby(by, sort=False)["accuracy"].median().to_numpy()
    table["auc"] = [
        auc(r["chance"].to_numpy(), r["agreed"].to_numpy()) for _, r in answered.groupby(by, sort=False)
    ]
    summary = [
        f"{row.data}: given {row.known} other votes a person, "
        f"{row.predictor} got {row.mean:.0%} right (AUC {row.auc:.2f})."
        for row in table.itertuples()
    ]
    summary.append("Each person's test has as many agrees as disagrees, so a constant answer gets 50%.")
    summary.append(
        "The vote model also sees everyone else's votes, so it cannot judge a statement that has none."
    )
    if any(dataset.scenario.weights is not None for dataset in lab.datasets):
        summary.append("Accuracy is measured a person at a time, so survey weights play no part in it.")
    if lab.model.llm is None:
        summary.append("Add --llm to test a language model's proxies beside it.")
    if missing := len(rows) - len(answered):
        summary.append(f"{missing:,} of {len(rows):,} predictions were missing, and are left out.")
    shown = side_by_side(table, ["data", "predictor"], "known")
    return Findings(
        rows,
        summary,
        [ResultTable("accuracy", "Mean accuracy a person, by their other votes known", table, shown=shown)],
        [
            Chart(
                "people",
                "Each dot is one person, and each bar the mean.",
                partial(_draw, people),
                (7.0, 1.4 + 0.5 * len(table)),
            )
        ],
        {"accuracy": table.to_dict("records")},
    )


def _draw(people: pd.DataFrame, ax: Axes) -> Axes:
    rng, labels = np.random.default_rng(0), []
    several = people["data"].nunique() > 1
    for row, ((data, predictor, known), group) in enumerate(
        people.groupby(["data", "predictor", "known"], sort=False)
    ):
        colour = style.colour(int(predictor != VOTE_MODEL))
        ax.scatter(group["accuracy"], row + rng.uniform(-0.2, 0.2, len(group)), s=14, alpha=0.6, color=colour)
        ax.vlines(group["accuracy"].mean(), row - 0.35, row + 0.35, color="black")
        labels.append(
            style.literal(
                f"{predictor.rpartition('/')[2]}, {data + ', ' if several else ''}{known} votes known"
            )
        )
    ax.axvline(0.5, color=style.GREY, linestyle=":")
    ax.set_yticks(range(len(labels)), labels)
    ax.set(
        xlim=(-0.02, 1.02), ylim=(len(labels) - 0.5, -0.5), xlabel="Share of held-out votes predicted right"
    )
    ax.xaxis.set_major_formatter("{x:.0%}")
    return ax


def estimate(settings: AccuracySettings, lab: Lab) -> CostEstimate:
    total = CostEstimate()
    for test in _tests(settings, lab):
        if guess := getattr(_judge(test, settings, lab).proxy, "estimate", None):
            total += guess(test.questions)
    return replace(total, samples=total.samples[:1])


STUDY = Study(
    AccuracySettings,
    run,
    {"people": 4, "questions": 4, "known": (2,)},
    "How well do proxies predict real votes?",
    inputs=True,
    model=True,
    estimate=estimate,
)
