"""Run a design: every combination of its sweep, on each of its seeds."""

import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from fairslate.core import progress
from fairslate.core.names import unknown
from fairslate.simulation.consultation.design import Design, as_tables
from fairslate.simulation.consultation.design_file import apply_settings, grid, load_design
from fairslate.simulation.consultation.in_character import ModelVoice
from fairslate.simulation.consultation.measures import measure_names
from fairslate.simulation.consultation.model import Consultation
from fairslate.simulation.consultation.populations import last_changed
from fairslate.simulation.sweep import SweepWarning, sweep
from fairslate.simulation.sweep.grid import Scalar, label_of

_QUICK = {"population.n": 200, "rounds": 3, "moderator.opening": 60}


@dataclass(frozen=True, eq=False)
class Run:
    """One consultation of a study. `settings` are the swept ones, as they appear in a table."""

    design: Design = field(compare=False)
    settings: dict[str, Scalar]
    #: What a stored sweep knows the run by: its tables, whose functions it can read, and its files' dates.
    identity: tuple[Any, ...] = field(repr=False)

    @classmethod
    def of(cls, design: Design, settings: dict[str, Scalar]) -> "Run":
        dates = [last_changed(file) for file in (design.population.source, design.network.edges)]
        return cls(design, settings, (as_tables(design), dates))

    @property
    def name(self) -> str:
        return ", ".join(
            f"{key} = {value}" for key, value in {**self.settings, "seed": self.design.seed}.items()
        )

    def rows(self, model: Consultation) -> pd.DataFrame:
        history = model.history()
        first = {**self.settings, "seed": self.design.seed, "final": history["round"] == model.round}
        return pd.concat([pd.DataFrame(first, index=history.index), history], axis=1)


@dataclass(frozen=True, eq=False)
class Runs:
    """`rows` has one row for each round of each run. `model` is the run that `pictured` names."""

    rows: pd.DataFrame
    pictured: Run
    model: Consultation
    failures: tuple[str, ...] = ()


def make_quick(design: Design) -> Design:
    """A version that takes seconds: few people, rounds and seeds, and the two ends of each sweep."""
    limits = dict(_QUICK)
    networks = [apply_settings(design, setting).network for setting in grid(design)]
    if any(network.edges or isinstance(network.kind, nx.Graph) for network in networks):
        del limits["population.n"]  # The user's graph names its people.
    settings: dict[str, Any] = {"repeats": min(design.repeats, 2)}
    for key, values in design.sweep.items():
        ends = values if len(values) <= 2 else [values[0], values[-1]]
        settings[f"sweep.{key}"] = sorted({min(v, limits[key]) for v in ends}) if key in limits else ends
    for key in limits.keys() - design.sweep.keys():
        value: Any = design
        for part in key.split("."):
            value = getattr(value, part)
        if key != "population.n" or design.population.kind != "respondents":  # A file has its own size.
            settings[key] = min(value, limits[key])
    return load_design(design, settings)


def runs_of(design: Design) -> list[Run]:
    """Repeats count up from the seed, so every setting meets the same luck and any row can be rerun alone."""
    runs = []
    for settings in grid(design):
        first = apply_settings(design, settings)
        shown = {key: _label_of(design, key, value) for key, value in settings.items() if key != "seed"}
        for seed in range(first.seed, first.seed + design.repeats):
            runs.append(Run.of(first.model_copy(update={"seed": seed, "repeats": 1}), shown))
    return runs


def _label_of(design: Design, key: str, value: Any) -> Scalar:
    """A readable name that no other value of this setting has, as two lambdas would."""

    def label(each: Any) -> Scalar:
        is_path = key in ("population.source", "network.edges") and isinstance(each, str | Path)
        return Path(each).name if is_path else "none" if each is None else label_of(each)

    namesakes = [each for each in design.sweep[key] if label(each) == label(value)]
    place = next(place for place, each in enumerate(namesakes) if each is value)
    return label(value) if len(namesakes) == 1 else f"{label(value)} {place + 1}"


def run_study(
    design: Design,
    *,
    workers: int | None = None,
    scheduler: Any = None,
    store: str | Path | None = None,
    voice: ModelVoice | None = None,
) -> Runs:
    """The last setting's first seed runs here and first: it is kept for pictures, and finds mistakes."""
    runs = runs_of(design)
    place = len(runs) - design.repeats
    model = Consultation(runs[place].design, voice, rng=runs[place].design.seed)
    known = [*measure_names(model.population.camp_names), *design.measures]
    for name in design.report.measures:
        if name not in known:
            raise unknown("measure in report.measures:", name, known)
    model.run_model()
    tables, failures = {place: runs[place].rows(model)}, []

    if others := [{"number": number, "run": run} for number, run in enumerate(runs) if number != place]:
        where: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "store": store}
        # A language model's budget and cache are in this process.
        function, where = (_history, where) if voice is None else (_with_voice(voice), {"workers": 1})
        with warnings.catch_warnings(action="ignore", category=SweepWarning):
            result = sweep(function, others, label="Simulating", **where)
        failures = [f"{failure.settings['run']}: {failure.error}" for failure in result.failures]
        for number, rows in result.rows.groupby("number"):
            tables[number] = rows.drop(columns=["number", "run", "repeat"])
    # Going through records gives each column one type, wherever its rows were made.
    records = [row for number in sorted(tables) for row in tables[number].to_dict("records")]
    rows = pd.DataFrame(
        records, columns=list(dict.fromkeys([*tables[place], *(key for row in records for key in row)]))
    )
    measured = [name for name in rows if name not in (*runs[0].settings, "seed", "final", "round", "slate")]
    return Runs(rows.astype(dict.fromkeys(measured, float)), runs[place], model, tuple(failures))


def _history(number: int, run: Run, seed: int, voice: ModelVoice | None = None) -> pd.DataFrame:
    model = Consultation(run.design, voice, rng=run.design.seed)
    with progress.listening(None):
        model.run_model()
    return run.rows(model)


def _with_voice(voice: ModelVoice) -> Any:
    return lambda number, run, seed: _history(number, run, seed, voice)
