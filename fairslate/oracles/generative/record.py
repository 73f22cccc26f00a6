"""What a model added to a run, for result.json, the report and the run's folder."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from fairslate.core.arrays import Floats, Group
from fairslate.core.files import write_csv, write_text
from fairslate.core.pool import Pool
from fairslate.core.statement import Statement
from fairslate.oracles.generative.assembly import ModelOracles
from fairslate.oracles.generative.calibration import Calibration
from fairslate.oracles.generative.panel import Panel, Scored
from fairslate.oracles.generative.writer import ChatWriter


@dataclass(frozen=True)
class PredictedSupport:
    """The share expected to approve of a statement that has no votes, with its 95% interval."""

    statement: Statement
    asked: int
    inferred: int
    estimate: float
    low: float
    high: float

    def to_json(self) -> dict[str, Any]:
        return {
            **_statement_json(self.statement),
            "asked": self.asked,
            "inferred": self.inferred,
            "predicted_support": {"estimate": self.estimate, "low": self.low, "high": self.high},
        }


@dataclass(frozen=True)
class Wording:
    """The best written statement for a group whose seat went to an existing one.

    `support` is the share of the group expected to approve, and None where it was not scored.
    """

    statement: Statement
    support: float | None


@dataclass(frozen=True, eq=False)
class GenerationRecord:
    """`wordings` are keyed by the seated statement's id. `placed` lists the people outside the sample.

    `revisions` are the attempts to improve a seat, each with its `to_json`.
    """

    oracles: ModelOracles
    wordings: Mapping[str, Wording]
    placed: Sequence[tuple[str, str, float]] = ()
    revisions: Sequence[Any] = ()

    @property
    def writer(self) -> str:
        writer = self.oracles.writer
        return writer.client.name if isinstance(writer, ChatWriter) else type(writer).__name__

    @property
    def check(self) -> Calibration:
        return self.oracles.calibration

    @cached_property
    def predictions(self) -> Mapping[str, PredictedSupport]:
        return {each.statement.id: self._prediction(each) for each in self.oracles.oracle.growing.scored}

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the slate."""
        check, oracles, notes = self.check, self.oracles, []
        if check.verdict == "no say":
            notes.append(
                f"The judge predicted {check.answers:,} held-out real votes no better than chance (AUC "
                f"{check.auc:.2f} ± {1.96 * check.auc_error:.2f}), so it had no say: "
                "only statements with real votes could win a seat."
            )
        elif check.verdict == "unchecked":
            lack = "too few" if oracles.has_votes else "no"
            notes.append(
                f"There were {lack} real votes or ratings to test the judge on, so the verdict rests on "
                "unchecked predictions."
            )
        if oracles.scenario.n < oracles.population.n:
            notes.append(
                f"The slate was chosen and audited on a random sample of {oracles.scenario.n:,} of the "
                f"{oracles.population.n:,} participants."
            )
        if missing := oracles.oracle.panel.missing:
            notes.append(
                f"The proxies left {missing:,} of their questions unanswered. Those approvals were inferred."
            )
        if check.verdict != "no say" and not oracles.oracle.written:
            notes.append("The model wrote no usable new statement.")
        return notes

    def to_json(self) -> dict[str, Any]:
        oracles, oracle = self.oracles, self.oracles.oracle
        return {
            "writer": self.writer,
            "judge": oracles.judge.name,
            "judge_check": self.check.to_json(),
            "population": oracles.population.n,
            "sample": oracles.scenario.n,
            "panel": oracles.panel_size,
            "written": len(oracle.written),
            "repeats_rejected": len(set(oracle.rejected)),
            "proxy_questions": oracle.panel.questions + len(oracles.held_out.questions),
            "usage": asdict(oracles.ledger.usage),
            "notes": self.notes,
            "statements": [prediction.to_json() for prediction in self.predictions.values()],
            "revisions": [each.to_json() for each in self.revisions],
            "proposed_wordings": [
                {
                    "for": seated,
                    **_statement_json(wording.statement),
                    "predicted_group_support": wording.support,
                }
                for seated, wording in self.wordings.items()
            ],
        }

    def save(self, folder: Path) -> None:
        people = self.oracles.scenario.participants
        write_text(folder / "transcript.jsonl", self.oracles.ledger.transcript())
        write_csv(
            folder / "predictions.csv",
            ("statement", "participant", "chance", "basis"),
            (
                (each.statement.id, people[who], round(chance, 3), "asked" if asked else "inferred")
                for each in self.oracles.oracle.growing.scored
                for who, (chance, asked) in enumerate(
                    zip(each.chances.tolist(), np.isin(np.arange(len(people)), each.asked), strict=True)
                )
            ),
        )
        if self.placed:
            write_csv(folder / "placed.csv", ("participant", "statement", "chance"), self.placed)

    def _prediction(self, scored: Scored) -> PredictedSupport:
        n, everyone = self.oracles.scenario.n, self.oracles.population.n
        sampling = float(scored.chances.var()) * (1 / n - 1 / everyone)
        margin, share, asked = 1.96 * (scored.error**2 + sampling) ** 0.5, scored.share, len(scored.asked)
        return PredictedSupport(
            scored.statement, asked, n - asked, share, max(0.0, share - margin), min(1.0, share + margin)
        )


def record_generation(
    oracles: ModelOracles,
    pool: Pool,
    seated: Sequence[Statement],
    groups: Sequence[Group],
    revisions: Sequence[Any] = (),
) -> GenerationRecord:
    """The record for a finished slate, whose statements stand for these groups."""
    kept = {
        s.id: group for s, group in zip(seated, groups, strict=True) if s.origin != "generated" and len(group)
    }
    wordings = _wordings(oracles, pool, seated, kept) if oracles.has_votes else {}
    return GenerationRecord(
        oracles,
        wordings,
        _place_outsiders(oracles, seated) if oracles.options.place_everyone else (),
        revisions,
    )


def _wordings(
    oracles: ModelOracles, pool: Pool, seated: Sequence[Statement], groups: Mapping[str, Group]
) -> dict[str, Wording]:
    """Match written statements to groups. A group that would not sign its match gets a fresh draft."""
    written = [
        j for j, each in enumerate(pool.statements) if each.origin == "generated" and each not in seated
    ]
    found: dict[str, Wording] = {}
    if written and groups:
        values: Floats = np.array([pool.values(written, group).mean(axis=1) for group in groups.values()])
        for row, column in zip(*linear_sum_assignment(values, maximize=True), strict=True):
            seat = list(groups)[row]
            support = float(pool.chances([written[column]], groups[seat]).mean())
            if support >= 0.5 and _shares_sources(pool, pool.statements[written[column]], groups[seat]):
                found[seat] = Wording(pool.statements[written[column]], support)
    oracle = oracles.oracle
    for seat in (seat for seat in groups if seat not in found):
        drafts = oracle.statements_of(oracles.writer.write([oracle.rng.permutation(groups[seat])]))
        if drafts and drafts[0].origin == "generated" and drafts[0] not in seated:
            found[seat] = Wording(drafts[0], None)
    return {seat: found[seat] for seat in groups if seat in found}


def _shares_sources(pool: Pool, statement: Statement, group: Group) -> bool:
    """A weak judge predicts fair support from any group. Votes on the sources show whose side it takes."""
    columns = [j for j, each in enumerate(pool.statements) if each.text in statement.sources]
    return not columns or float(pool.chances(columns, group).mean()) >= 0.5


def _place_outsiders(oracles: ModelOracles, seated: Sequence[Statement]) -> list[tuple[str, str, float]]:
    """Each person outside the sample, with the statement that they likeliest approve, if any."""
    population, sampled = oracles.population, set(oracles.scenario.participants)
    outside = np.array([i for i, who in enumerate(population.participants) if who not in sampled], np.intp)
    panel = Panel(
        population, oracles.judge.proxy, oracles.calibration, None, population.n, oracles.oracle.rng
    )
    rows = []
    for who, chances in zip(outside.tolist(), panel.ask(seated, outside).T, strict=True):
        if not np.isnan(chances).all():
            best = int(np.nanargmax(chances))
            rows.append(
                (
                    population.participants[who],
                    seated[best].id if chances[best] >= 0.5 else "",
                    round(chances[best], 3),
                )
            )
    return rows


def _statement_json(statement: Statement) -> dict[str, Any]:
    return {
        "id": statement.id,
        "text": statement.text,
        "origin": statement.origin,
        "sources": list(statement.sources),
    }
