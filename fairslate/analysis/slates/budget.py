"""What a run with a budget of words returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fairslate.agents.processes.words import costs_of, with_spare_words, within_budget
from fairslate.analysis.audit.completions import has_gaps
from fairslate.analysis.slates.beyond_the_slate import tally_of
from fairslate.analysis.slates.cautions import cautions
from fairslate.analysis.slates.result import FORMAT, USAGE, Entry, Generation, frame_of
from fairslate.core.axioms import Verdict, challengers, check_cost_bjr
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.text import counted
from fairslate.text.sentences import word_count

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class BudgetResult:
    """A slate of at most `words` words. An entry's `seats` is the number of groups that it stands for."""

    slate: tuple[Entry, ...]
    words: int
    cost_bjr: Verdict
    checked: int
    scenario: Scenario = field(repr=False)
    pool: Pool = field(repr=False)
    warnings: tuple[str, ...]
    writer: Callable[..., Any] = field(repr=False)
    generation: Generation | None = field(default=None, repr=False)
    usage: Mapping[str, int] = field(default_factory=dict)

    @property
    def n(self) -> int:
        return self.pool.n

    @property
    def used(self) -> int:
        """The words that there are to read."""
        return sum(word_count(entry.text) for entry in self.slate)

    @property
    def unassigned(self) -> int:
        return self.n - sum(len(entry.group) for entry in self.slate)

    @property
    def predicted(self) -> bool:
        return has_gaps(self.scenario) or self.generation is not None

    @property
    def overview(self) -> str:
        return (
            f"{counted(len(self.slate), 'statement')} for {counted(self.n, 'person', 'people')}, in "
            f"{self.used:,} of {self.words:,} words. A word stands for {self.n / self.words:,.1f} people, "
            f"and {counted(self.unassigned, 'person', 'people')} had no group."
        )

    @property
    def finding(self) -> str:
        basis = ", with unseen votes predicted" if self.predicted else ""
        return (
            f"Cost-BJR {self.cost_bjr.outcome}, against {counted(self.checked, 'statement')}{basis}. It asks "
            "that no group large enough to pay for a statement would each prefer it to their own."
        )

    def to_frame(self) -> "pd.DataFrame":
        """A row for each statement, with its words and real votes."""
        return frame_of(self.slate).assign(words=[word_count(entry.text) for entry in self.slate])

    def to_json(self) -> dict[str, Any]:
        """The contents of `result.json`."""
        return {
            "format": FORMAT,
            "title": self.scenario.source.title,
            "n": self.n,
            "k": None,
            "words": {"budget": self.words, "used": self.used, "unassigned": self.unassigned},
            "process": "words",
            "warnings": list(self.warnings),
            "promised": ["cost_bjr"],
            "audit": {"cost_bjr": self.cost_bjr.to_json()},
            "audit_scope": {"statements_checked": self.checked, "predicted": self.predicted},
            "usage": dict.fromkeys(USAGE, 0) | dict(self.usage),
            **({"generation": self.generation.to_json()} if self.generation else {}),
            "slate": [entry.to_json() | {"words": word_count(entry.text)} for entry in self.slate],
        }

    def save(
        self,
        folder: str | Path,
        *,
        save_approvals: bool = False,
        foreword: str | Path | None = None,
        docx: bool = False,
    ) -> Path:
        """Write the report and its data into a folder, and return the report's path."""
        return self.writer(self, Path(folder), save_approvals, foreword, docx)


def budgeted(
    scenario: Scenario, pool: Pool, words: int, strict: bool, writer: Callable[..., Any]
) -> BudgetResult:
    costs = costs_of(pool, words)
    slate = within_budget(pool, costs, words)
    assert slate.assignment is not None
    seats, entries = pool.columns_of(slate.seats), []
    for statement in slate.statements:
        held = [seat for seat, each in enumerate(slate.seats) if each == statement]
        group = np.flatnonzero(np.isin(slate.assignment, held))
        votes = tally_of(scenario, statement), tally_of(scenario, statement, group)
        entries.append(Entry(statement, len(held), False, *votes, None, None, group, pool.participants))
    nobody = np.empty(0, np.intp)
    for statement in (pool.statements[column] for column in with_spare_words(pool, slate, costs, words)):
        votes = tally_of(scenario, statement), tally_of(scenario, statement, nobody)
        entries.append(Entry(statement, 0, True, *votes, None, None, nobody, pool.participants))
    verdict = check_cost_bjr(pool, seats, slate.assignment, costs, words, strict=strict)
    checked = int(challengers(pool, seats, strict).sum())
    warnings = (
        *cautions(scenario, 1, None),
        "These groups were not tested on hidden votes, so they may not be camps. A run with -k tests that.",
    )
    return BudgetResult(tuple(entries), words, verdict, checked, scenario, pool, warnings, writer)
