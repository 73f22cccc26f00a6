"""What a study is, what it is given, and what it hands back."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from fairslate.core.errors import FairslateError
from fairslate.core.scenario import Scenario
from fairslate.models.budget import Ledger
from fairslate.models.estimate import CostEstimate
from fairslate.models.settings import ModelSettings
from fairslate.simulation.sweep import SweepResult, SweepWarning, sweep
from fairslate.simulation.sweep.grid import Grid


@dataclass(frozen=True, eq=False)
class ResultTable:
    """A table, saved as `tables/STUDY-NAME.csv`. `shown` is its form in the summary, if that differs.

    With `listed` false, it is only saved.
    """

    name: str
    title: str
    frame: pd.DataFrame
    note: str = ""
    shown: pd.DataFrame | None = None
    listed: bool = True


@dataclass(frozen=True)
class Chart:
    """A figure, saved as `figures/STUDY-NAME.svg`, `.png` and `.pdf`. `draw` is called with `ax=`."""

    name: str
    caption: str
    draw: Callable[..., object]
    size: tuple[float, float] = (6.0, 3.8)


@dataclass(frozen=True, eq=False)
class Findings:
    """`rows` is the tidy table, `summary` the result in sentences, and `measures` the same for programs.

    The first of `tables` is also printed in the terminal.
    """

    rows: pd.DataFrame
    summary: Sequence[str] = ()
    tables: Sequence[ResultTable] = ()
    charts: Sequence[Chart] = ()
    measures: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Dataset:
    """One of the user's inputs. In a grid, it shows as its name."""

    name: str
    scenario: Scenario


@dataclass(frozen=True, eq=False)
class Lab:
    """The user's data, seed, model and machines, as one run of a study sees them."""

    datasets: Sequence[Dataset] = ()
    seed: int = 0
    quick: bool = False
    model: ModelSettings = field(default_factory=ModelSettings)
    workers: int | None = None
    scheduler: Any = None
    store: Path | None = None
    sweeps: list[SweepResult] = field(default_factory=list)

    @cached_property
    def ledger(self) -> Ledger:
        """Give this to every client, so that the budget, usage and transcript cover the whole study."""
        return self.model.open_ledger()

    def sweep(
        self,
        function: Callable[..., Any],
        grid: Grid,
        *,
        repeats: int = 1,
        label: str = "Running",
        here: bool = False,
    ) -> pd.DataFrame:
        """The rows of a sweep, whose failed cells the summary will list.

        Cells that ask a model run `here`, in this process, where its budget and its cache are.
        """
        # Starting processes takes longer than a quick study does.
        workers = 1 if self.quick and self.workers is None and self.scheduler is None else self.workers
        where: dict[str, Any] = {"workers": workers, "scheduler": self.scheduler, "store": self.store}
        with warnings.catch_warnings(action="ignore", category=SweepWarning):
            result = sweep(
                function,
                grid,
                repeats=repeats,
                seed=self.seed,
                label=label,
                **({"workers": 1} if here else where),
            )
        self.sweeps.append(result)
        if len(result.failures) == result.cells:
            raise FairslateError(f"Every cell of the study failed. The first: {result.failures[0]}")
        return result.rows


@dataclass(frozen=True)
class Study:
    """A question, and how to answer it.

    `settings` is a frozen dataclass with defaults, whose fields are typed like
    `Annotated[Counts, "what it means"]`. `quick` overrides some of them. `inputs` and `model` say whether
    the study takes data sets and a language model, and `estimate` answers a dry run.
    """

    settings: type
    run: Callable[[Any, Lab], Findings]
    quick: Mapping[str, Any] = field(default_factory=dict)
    question: str = ""
    inputs: bool = False
    model: bool = False
    estimate: Callable[[Any, Lab], CostEstimate] | None = None
