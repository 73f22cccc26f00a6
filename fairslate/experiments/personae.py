"""Hide real answers, predict them from personae, let the moderator choose, and audit on the real ones."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.analysis.plots.personae import believed_against_real, by_persona
from fairslate.analysis.slates.reruns import without_votes
from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.experiments.hiding import (
    best_answered,
    choose_hidden,
    compare_audits,
    group_truths,
    hidden_auc,
)
from fairslate.experiments.settings import Count, Counts
from fairslate.experiments.study import Chart, Dataset, Findings, Lab, ResultTable, Study
from fairslate.oracles.generative.judges import context_for
from fairslate.oracles.generative.settings import GenerationSettings
from fairslate.oracles.proxies import check_proxy, open_proxy
from fairslate.oracles.proxies.forecast import forecast_by
from fairslate.oracles.proxies.votes.pools import pool_of
from fairslate.scenarios.bundled import town
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.simulation.deliberation import Deliberation
from fairslate.simulation.sweep.grid import label_of

_CELL = ["dataset", "hide", "panel", "proxy", "persona", "process", "k"]
_SHARES = [
    "believed_agreement",
    "real_agreement",
    "real_lift",
    "loss",
    "lift_loss",
    "real_coverage",
    "wrong",
    "undecided",
]


@dataclass(frozen=True)
class PersonaeSettings:
    hide: Annotated[
        tuple[Literal["answers", "statements"], ...],
        "answers: all but a few of each person's; statements: half of the statements whole",
    ] = ("answers", "statements")
    panel: Annotated[Counts, "people who keep every answer, up to half of everyone"] = (60,)
    kept: Annotated[Count, "questions that each other person keeps, when answers are hidden"] = 3
    personae: Annotated[
        tuple[Literal["none", "explicit", "implicit", "both"], ...], "what the proxy may see"
    ] = ("none", "explicit", "implicit", "both")
    proxies: Annotated[tuple[Any, ...], "proxies, as for run --proxy"] = ("votes",)
    processes: Annotated[tuple[Any, ...], "the processes to compare"] = ("balanced",)
    k: Annotated[Counts, "seats on the slate"] = (5,)
    people: Annotated[Count, "the most people to use"] = 1500
    statements: Annotated[Count, "the most statements to use: those with the most answers"] = 100
    repeats: Annotated[Count, "times that other answers are hidden"] = 3


def _moderate(scenario: Scenario, pool: Pool, process: Any, k: int, seed: int) -> Slate:
    model = Deliberation(scenario, k, process, rng=seed, pool=pool)
    model.run_model()
    assert model.slate is not None
    return model.slate


def _trial(
    settings: PersonaeSettings, lab: Lab, dataset: Dataset, hide: str, panel: int, seed: int
) -> list[dict[str, Any]]:
    """A row for each group of each slate. Every proxy and persona faces the same hidden answers."""
    real, rows = dataset.scenario, list[dict[str, Any]]()
    assert real.real_votes is not None
    hidden = choose_hidden(real, hide, min(panel, real.n // 2), settings.kept, np.random.default_rng(seed))
    # Votes on statements with too few of their own would tell the proxy what was hidden from it.
    visible, truth = (
        replace(without_votes(real, hidden), aside_votes=None, answers=(), questions=()),
        pool_of(real),
    )
    choices = list(product(settings.processes, settings.k))
    knowing = [_mean_truth(real, truth, _moderate(real, truth, process, k, seed)) for process, k in choices]
    for proxy, persona in product(settings.proxies, settings.personae):
        options = GenerationSettings(proxy=proxy, persona=persona)
        context = context_for(visible, lab.model, options, lab.ledger, seed)
        most = options.most_asked(lab.model)
        pool = forecast_by(open_proxy(proxy, context), visible, persona, seed=seed, most=most).pool()
        score = hidden_auc(pool, real.real_votes.where(hidden))
        for (process, k), best in zip(choices, knowing, strict=True):
            slate = _moderate(visible, pool, process, k, seed)
            loss, lift_loss = best - _mean_truth(real, pool, slate)
            cell = {"proxy": label_of(proxy), "persona": persona, "process": label_of(process), "k": k}
            whole = {
                "auc": score,
                "loss": loss,
                "lift_loss": lift_loss,
                **compare_audits(pool, truth, slate, seed),
            }
            rows += [cell | asdict(group) | whole for group in group_truths(real, pool, slate)]
    return rows


def _mean_truth(real: Scenario, pool: Pool, slate: Slate) -> np.ndarray:
    """The real agreement and lift of the average member."""
    groups = group_truths(real, pool, slate)
    pairs = np.array([(each.real_agreement, each.real_lift) for each in groups]).reshape(-1, 2)
    return np.average(pairs, 0, [each.members for each in groups]) if groups else np.full(2, np.nan)


def run(settings: PersonaeSettings, lab: Lab) -> Findings:
    datasets = []
    for each in lab.datasets or [Dataset("fictional town", read_scenario(town(), ReadOptions()))]:
        if each.scenario.real_votes is None:
            raise InputError(f"{each.name} has no votes or ratings to hide. Give a survey or a Polis export.")
        datasets.append(
            Dataset(each.name, best_answered(each.scenario, settings.people, settings.statements))
        )
        check_seats(max(settings.k), datasets[-1].scenario.n)
    for proxy, process in product(settings.proxies, settings.processes):
        check_proxy(proxy)
        Procedure(1, process).check()
    grid = {"dataset": datasets, "hide": settings.hide, "panel": settings.panel}
    asks_model = lab.model.llm is not None
    trial = partial(_trial, settings, lab) if asks_model else partial(_offline_trial, settings)
    rows = lab.sweep(trial, grid, repeats=settings.repeats, label="Hiding answers", here=asks_model)
    means = _slate_means(rows).groupby(_CELL, sort=False, as_index=False)[["auc", *_SHARES]].mean()
    varied = [name for name in _CELL if name == "persona" or means[name].nunique() > 1]
    shown = means[[*varied, "auc", *_SHARES[:5]]].round(3)
    note = (
        "Agreement is that of a group with its own statement, and lift is its gain over everyone's. "
        "Each loss is against the slate that is chosen with every answer known."
    )
    return Findings(
        rows,
        summary=list(_summary(means)),
        tables=[ResultTable("means", "Means over the repeats", means, note, shown)],
        charts=[
            *(
                Chart(
                    name,
                    f"{caption} Marks on the grey line were believed rightly.",
                    partial(believed_against_real, rows, name),
                    (5.6, 4.2),
                )
                for name, caption in (
                    ("agreement", "Each mark is one group."),
                    ("lift", "Each mark is one group."),
                    ("coverage", "Each mark is one slate."),
                    ("uncovered", "Each mark is one slate."),
                )
            ),
            *(
                Chart(name.replace("_", "-"), caption, partial(by_persona, means, name))
                for name, caption in (
                    ("auc", "How well the hidden answers were ranked. A coin gets 0.5."),
                    ("loss", "What not knowing costs in real agreement. Lower is better."),
                    ("lift_loss", "What not knowing costs in real lift. Lower is better."),
                    ("wrong", "The share of slates whose verdict the real answers contradict."),
                )
            ),
        ],
        measures=means.groupby("persona", sort=False)[["auc", *_SHARES]].mean().to_dict("index"),
    )


def _offline_trial(settings: PersonaeSettings, **cell: Any) -> list[dict[str, Any]]:
    return _trial(settings, Lab(), **cell)


def _slate_means(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each slate, in which groups count by their members."""
    measures, keys = ["auc", *_SHARES], [rows[name] for name in (*_CELL, "repeat")]
    sums = rows[measures].mul(rows["members"], axis=0).groupby(keys, sort=False).sum(min_count=1)
    return sums.div(rows["members"].groupby(keys, sort=False).sum(), axis=0).reset_index()


def _summary(means: pd.DataFrame) -> Iterator[str]:
    for persona, own in means.groupby("persona", sort=False)[["auc", *_SHARES]].mean().iterrows():
        yield (
            f"Persona {persona}: {own.real_agreement:.0%} really agree with their statement, where "
            f"{own.believed_agreement:.0%} were believed to. "
            f"The real lift is {100 * own.real_lift:.0f} points."
        )
    yield (
        f"Of the verdicts on JR, {means.wrong.mean():.0%} were wrong and {means.undecided.mean():.0%} too "
        "close to call. Where an input has gaps of its own, the real audit predicts those."
    )


STUDY = Study(
    settings=PersonaeSettings,
    run=run,
    quick={"hide": ("answers",), "repeats": 1},
    question="How much of a person must a proxy know, for the slate to be true of real people?",
    inputs=True,
    model=True,
)
