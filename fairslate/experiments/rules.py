"""`rules`: every rule on the same inputs, by coverage and by the axioms."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.agents.rules import RULES, rule_of
from fairslate.analysis.audit.verdicts import audit_slate
from fairslate.analysis.plots.laboratory import rule_curves
from fairslate.analysis.repeats import means
from fairslate.experiments.settings import Count, Counts
from fairslate.experiments.study import Chart, Dataset, Findings, Lab, ResultTable, Study
from fairslate.experiments.trials import Names, datasets_or_town, predicted_note
from fairslate.oracles.proxies.votes.pools import pool_of

_AXIOMS = ("jr", "pjr", "ejr_plus")
_ALL = tuple(name for name in RULES if not (rule_of(name).needs_writer or rule_of(name).asks_subsets))


@dataclass(frozen=True)
class RulesSettings:
    k: Annotated[Counts, "seats"] = (2, 3, 5, 8)
    processes: Annotated[Names, "the rules to compare"] = _ALL
    repeats: Annotated[Count, "seeds, which matter to the rules that draw lots"] = 3


def _cell(dataset: Dataset, settings: RulesSettings, seed: int) -> list[dict[str, Any]]:
    pool, rows = pool_of(dataset.scenario), []
    for procedure in (Procedure(k, process) for process in settings.processes for k in settings.k):
        slate = procedure.choose(pool, seed)
        audit = audit_slate(pool, slate, _AXIOMS)
        rows.append(
            {
                "process": procedure.name,
                "k": procedure.k,
                "coverage": audit.coverage,
                "approved": float(pool.support[pool.columns_of(slate.statements)].sum() / pool.total),
                "margin": audit.margin,
                **{axiom: verdict.holds for axiom, verdict in audit.verdicts.items()},
                "slate": " ".join(slate.ids),
            }
        )
    return rows


def run(settings: RulesSettings, lab: Lab) -> Findings:
    datasets = datasets_or_town(lab)
    for dataset in datasets:
        check_seats(max(settings.k), dataset.scenario.n)
    for process in settings.processes:
        Procedure(process=process).check()
    grid = {"dataset": datasets, "settings": [settings]}
    rows = lab.sweep(_cell, grid, repeats=settings.repeats, label="Choosing slates").drop(columns="settings")
    measures = ["coverage", "approved", "margin", *_AXIOMS]
    numbers = rows.astype(dict.fromkeys(measures, float))
    overall = numbers.groupby("process", sort=False, as_index=False)[measures].mean()
    each = numbers.groupby(["dataset", "process", "k"], sort=False, as_index=False)[measures].mean()
    curves = means(each, ["process", "k"], "coverage")
    note = "Approved is the slate statements that a person approves. The axioms are shares of decided runs."
    return Findings(
        rows,
        [
            "Read each rule against `random`, which shows what a slate earns by chance.",
            *predicted_note(datasets),
        ],
        [
            ResultTable("rules", "Means over the inputs and seats", overall, note),
            ResultTable("inputs", "Each input", each),
            ResultTable("curves", "Coverage", curves, listed=False),
        ],
        [
            Chart(
                "coverage", "Coverage against seats, as a mean over the inputs.", partial(rule_curves, curves)
            )
        ],
    )


STUDY = Study(
    RulesSettings, run, quick={"k": (2, 4), "repeats": 1}, question="How do the rules compare?", inputs=True
)
