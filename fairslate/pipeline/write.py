"""The files that a run leaves behind."""

import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from fairslate.analysis.slates.result import FORMAT, Result
from fairslate.core import progress
from fairslate.core.column_map import write_column_map
from fairslate.core.files import staged_folder, write_csv, write_json, write_text
from fairslate.core.masking import Masking
from fairslate.core.pool import blocks
from fairslate.oracles.proxies.votes.pools import bring_back, pool_of
from fairslate.pipeline.options import RunOptions
from fairslate.pipeline.page.foreword import foreword_html

# Files that only some runs write, which must not outlive the run that they describe.
_OPTIONAL = (
    "approvals.npz",
    "transcript.jsonl",
    "predictions.csv",
    "placed.csv",
    "columns.csv",
    "masked.csv",
    "report.docx",
    "ballot.*",
    *(f"figures/{name}.*" for name in ("map", "heatmap", "coverage", "uncovered")),
)
_OF_THE_OLD_SLATE = ("verification.html", "verification.json")
_MEMBER_COLUMNS = ("participant", "statement", "vote")
_SLATE_COLUMNS = (
    *("id", "text", "origin", "seats", "members"),
    *("agree", "disagree", "pass"),
    *("members_agree", "members_disagree", "members_pass"),
)


#: What every run writes beside its report: each file's name, and a function of the result and its path.
OUTPUTS: dict[str, Callable[[Result, Path], object]] = {
    "result.json": lambda result, path: write_json(path, result.to_json()),
    "slate.csv": lambda result, path: write_csv(path, _SLATE_COLUMNS, _slate_rows(result)),
    "members.csv": lambda result, path: _write_members(result, path),
    "ballot.json": lambda result, path: result.ballot().save(path.parent) if result.pool.m else None,
    "columns.csv": lambda result, path: _write_columns(result, path),
    "masked.csv": lambda result, path: (result.scenario.source.masking or Masking()).save(path.parent),
}


def save_run(
    result: Result,
    folder: Path,
    save_approvals: bool,
    foreword: str | Path | None,
    docx: bool,
    *,
    options: RunOptions,
) -> Path:
    """Write a result's report and data into a folder, whole or not at all. Returns the report's path."""
    from fairslate.pipeline.page.slate import report_page

    opening = foreword_html(foreword)
    with staged_folder(folder, "run", stale=_OPTIONAL, outdated=_OF_THE_OLD_SLATE) as scratch:
        with progress.step("Writing the report"):
            _write_report(report_page(result, options, scratch, opening), scratch, docx)
        for name, write in OUTPUTS.items():
            with progress.step(f"Writing {name}"):
                write(result, scratch / name)
        if save_approvals:
            _write_approvals(result, scratch / "approvals.npz")
        if result.generation:
            result.generation.save(scratch)
    return folder / "report.html"


def _write_report(page: str, folder: Path, docx: bool) -> None:
    write_text(folder / "report.html", page)
    if docx:
        from fairslate.report.word import write_docx

        write_docx(page, folder / "figures", folder / "report.docx")


def _write_columns(result: Result, path: Path) -> None:
    if columns := result.scenario.source.columns:
        write_column_map(path, columns)


def _slate_rows(result: Result) -> Iterator[list[object]]:
    for entry in result.slate:
        votes = [*entry.votes.to_json().values(), *entry.member_votes.to_json().values()]
        yield [entry.id, entry.text, entry.origin, entry.seats, len(entry.group), *votes]


def _write_members(result: Result, path: Path) -> None:
    more: dict[str, list[float]] = {}
    if result.division:
        more["camp"] = (result.division.camp + 1).tolist()
    if (weights := result.scenario.weights) is not None and len(weights) == result.n:
        more["weight"] = weights.tolist()
    rows = zip(_member_rows(result), *more.values(), strict=True)
    write_csv(path, (*_MEMBER_COLUMNS, *more), ((*row, *rest) for row, *rest in rows))


def _member_rows(result: Result) -> Iterator[tuple[str, str, str]]:
    """Everyone, with the statement that stands for them, if any, and their real vote on it, if any."""
    scenario = result.scenario
    owner, vote = np.full(result.n, -1), np.full(result.n, 2, np.int8)
    for place, entry in enumerate(result.slate):
        owner[entry.group] = place
        column = scenario.columns.get(entry.id)
        if column is not None and scenario.real_votes is not None:
            voters, values = scenario.real_votes.on(column)
            mine = owner[voters] == place
            vote[voters[mine]] = values[mine]
        elif column is not None and scenario.ballots is not None:
            vote[entry.group] = np.where(result.pool.levels([column], entry.group)[0], 1, -1)
    ids, words = [*(entry.id for entry in result.slate), ""], ("pass", "agree", "", "disagree")
    for participant, place, value in zip(
        result.pool.participants, owner.tolist(), vote.tolist(), strict=True
    ):
        yield participant, ids[place], words[value]


def _write_approvals(result: Result, path: Path) -> None:
    pool, scenario, model = result.pool, result.scenario, result.vote_model
    if scenario.sampled and scenario.set_aside and model and pool.predicted == model.chances:
        # The model read these answers too, though they could take no seat.
        scenario = bring_back(scenario, range(len(scenario.set_aside)))
        pool = pool_of(scenario, model)
    small = pool.lowest >= -128 and pool.lowest + len(pool.layers) < 128
    levels = np.empty((pool.n, pool.m), np.int8 if small else np.int16)
    chances, predict = np.empty((pool.n, pool.m), np.float32), pool.predicted or pool.chances
    for block in blocks(pool.m, pool.n):
        levels[:, block], chances[:, block] = pool.levels(block).T, predict(block, np.arange(pool.n)).T
    voted = np.zeros((pool.n, pool.m), np.bool_)
    for id, column in pool.columns.items():
        if id in scenario.columns:
            voted[scenario.cast_on(scenario.columns[id])[0], column] = True
    barred = {*result.audit.near_duplicates, *(pool.columns.keys() - result.pool.columns.keys())}
    arrays = {
        "format": np.array(FORMAT),
        "participants": np.array(list(pool.participants)),
        "statements": np.array([statement.id for statement in pool.statements]),
        "levels": levels,
        "chances": chances,
        "voted": voted,
        **({} if pool.weights is None else {"weights": pool.weights}),
        "approving": np.array(pool.approving),
        "may_challenge": np.array([statement.id not in barred for statement in pool.statements]),
    }
    # As numpy.savez_compressed, but with no clock in the archive, so that equal runs give equal files.
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)
