"""The page and figures of a simulation."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fairslate.analysis.left_out import uncovered_graph
from fairslate.analysis.plots.rounds import by_round, by_setting, seats_against_share
from fairslate.analysis.plots.society import social_network, uncovered_people
from fairslate.analysis.rounds.over_seeds import swept
from fairslate.core import progress
from fairslate.core.files import staged_folder, write_csv, write_json, write_text
from fairslate.core.text import one_line
from fairslate.report.page import render
from fairslate.report.style import FORMATS, colour, house_style, new_figure, save_figure
from fairslate.simulation.consultation.model import Consultation

if TYPE_CHECKING:
    from fairslate.analysis.rounds.result import Simulation

_MOST_FRAMES = 60


@dataclass(frozen=True)
class _Sheet:
    """One figure file, with its panels two to a row."""

    name: str
    panels: list[Callable[..., Any]]
    height: float = 2.7


def simulation_page(result: "Simulation", figures: Path) -> str:
    """Write the figures into a folder, and return the page that shows them."""
    model, rows = result.model, result.rows
    for name, value in result.pictured.settings.items():
        rows = rows[rows[name] == value]
    left_out = uncovered_graph(model).nodes(data=True)
    curves = partial(partial, by_round, rows)
    sheets = [
        _Sheet(
            "representation", [curves(name) for name in ("coverage", "spoken_for", "represented", "lift")]
        ),
        _Sheet(
            "fairness",
            [
                *map(curves, ("jr", "ejr_plus", "margin")),
                partial(seats_against_share, rows, model.design.moderator.k),
            ],
        ),
        _Sheet(
            "activity", [curves(name) for name in ("polarisation", "turnover", "votes", "approval_queries")]
        ),
        _Sheet("network", [partial(social_network, model)], 4.6),
        _Sheet("uncovered", [partial(uncovered_people, model)] if left_out else [], 3.8),
    ]
    if swept(result.rows):
        measures = [name for name in result.design.report.measures if name in result.rows]
        sheets.append(_Sheet("answer", [partial(by_setting, result, name) for name in measures], 3.1))
    formats = ("svg",) if result.quick else FORMATS
    drawn = {
        sheet.name: _draw(sheet, figures, formats)
        for sheet in progress.track(sheets, "Drawing")
        if sheet.panels
    }
    return render(
        __package__,
        "simulation.html",
        result=result,
        design=model.design,
        population=model.population,
        table=result.table(),
        figures=drawn,
        seeds=rows["seed"].nunique(),
        shared=[(node, data) for node, data in left_out if data["kind"] == "statement"],
        camps=[(name, colour(index)) for index, name in enumerate(model.population.camp_names)],
        slate=[_said(model, seat) for seat in model.seats],
        fallback=[_said(model, seat) for seat in model.last_word.seats] if model.last_word else [],
        replay=_replay(model),
        settings=_flat(result.design_json()),
    )


def _draw(sheet: _Sheet, folder: Path, formats: tuple[str, ...]) -> str:
    across = min(2, len(sheet.panels))
    down = -(-len(sheet.panels) // across)
    with house_style():
        figure = new_figure(7.6 if across == 2 else 6.4, sheet.height * down)
        figure.set_layout_engine("constrained", hspace=0.07)
        for place, draw in enumerate(sheet.panels, 1):
            draw(ax=figure.add_subplot(down, across, place))
    return save_figure(figure, folder / f"simulation-{sheet.name}", formats)


def _said(model: Consultation, number: int) -> str:
    idea = model.truth.ideas[number]
    return one_line(f"#{number} {idea.text}", 240)


def _replay(model: Consultation) -> dict[str, Any]:
    """The frames, as whole numbers on a map 1,000 wide, which keeps the page small."""
    replay = model.replay
    kept = np.unique(np.linspace(0, len(replay.frames) - 1, _MOST_FRAMES).round().astype(int))
    frames = [replay.frames[index] for index in kept]
    points = np.vstack([part for frame in frames for part in (frame.people, frame.places)])
    middle, span = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0)
    scale = 1 / max(span[0] / 880, span[1] / 630, 1e-9)

    # People who have come to agree would otherwise be one dot.
    nudge = np.random.default_rng(0).normal(0, 6, (len(replay.sample), 2))

    def placed(where: np.ndarray, offset: Any = 0) -> list[list[int]]:
        return ((where - middle) * [scale, -scale] + [510, 390] + offset).round().astype(int).tolist()

    history = model.history()
    return {
        "labels": replay.labels,
        "colours": [colour(camp) for camp in model.population.camp[replay.sample].tolist()],
        "frames": [
            {
                "round": frame.round,
                "people": placed(frame.people, nudge),
                "present": frame.present.astype(int).tolist(),
                "covered": frame.covered.astype(int).tolist(),
                "places": placed(frame.places),
                "seats": [_said(model, seat) for seat in frame.seats],
                "coverage": float(history["coverage"][frame.round - 1]),
                "jr": bool(history["jr"][frame.round - 1]),
            }
            for frame in frames
        ],
    }


def _flat(tables: dict[str, Any], prefix: str = "") -> list[tuple[str, str]]:
    flat = []
    for name, value in tables.items():
        if isinstance(value, dict):
            flat += _flat(value, f"{prefix}{name}.")
        elif value not in ("", None):
            flat.append(
                (prefix + name, ", ".join(map(str, value)) if isinstance(value, list) else str(value))
            )
    return flat


def save_simulation(result: "Simulation", folder: str | Path) -> None:
    with staged_folder(folder, "simulate", stale=["figures/simulation-*", "transcript.jsonl"]) as scratch:
        write_text(scratch / "report.html", simulation_page(result, scratch / "figures"))
        write_json(scratch / "result.json", result.to_json())
        for name, table in (("rounds", result.rows), ("summary", result.summary())):
            cells = ([_cell(value) for value in row] for row in table.itertuples(index=False))
            write_csv(scratch / f"{name}.csv", list(table.columns), cells)
        if result.ledger:
            write_text(scratch / "transcript.jsonl", result.ledger.transcript())


def _cell(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return "" if math.isnan(value) else int(value) if value.is_integer() else round(value, 6)
