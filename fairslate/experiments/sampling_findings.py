"""The sentences, tables and figures of `sampling-bound`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from fairslate.analysis.audit.verdicts import AXIOMS
from fairslate.analysis.plots.sampling import failure_curves, sample_needed
from fairslate.analysis.repeats import means, side_by_side
from fairslate.experiments.sampling_curves import KEY, SERVED, Curve
from fairslate.experiments.sampling_fit import exponents, failure_rates, needed_table, needs
from fairslate.experiments.study import Chart, Findings, ResultTable


def findings(
    rows: pd.DataFrame, main: Sequence[Curve], typical: Sequence[Curve], deltas: Sequence[float], seed: int
) -> Findings:
    axiom, delta = main[0].axiom, deltas[0]
    rates, found = failure_rates(rows), needs(rows, deltas, seed)
    needed = needed_table(found)
    aimed = needed[needed["axiom"] == axiom]
    at_delta = aimed[aimed["delta"] == delta]
    keys = {(curve.world, curve.k, curve.d, curve.n) for curve in main}
    growth = exponents(
        [f for f in found if (f.world, f.k, f.d, f.n) in keys and (f.axiom, f.delta) == (axiom, delta)]
    )
    scaled = at_delta[at_delta.groupby(["world", "k", "d"])["n"].transform("size") > 1].sort_values("n")

    advice = _among(aimed, typical).sort_values("delta", ascending=False, kind="stable")
    advice = advice.assign(rate=[f"δ = {each:g}" for each in advice["delta"]])
    note = (
        "With 95% intervals over populations. A 1 means that no sample was small enough to fail that often, "
        "and a ? lies beyond the sizes tried."
    )
    tables = [
        ResultTable(
            "advice",
            f"Sample this many people for {AXIOMS[axiom]}",
            advice.drop(columns="rate"),
            note,
            _wide(advice, "rate"),
        ),
        ResultTable(
            "exponents",
            "Fitted exponents",
            growth,
            "Least squares on logarithms, beside the same fit to the bound. A world is left out if no power "
            "law fits it, or if it has too few curves to tell.",
        ),
        ResultTable(
            "needed",
            "Every setting",
            needed,
            f"The page shows δ = {delta:g}; the CSV has the others.",
            needed[needed["delta"] == delta],
        ),
        ResultTable("rates", "Failure rates", rates, listed=False),
        ResultTable("representation", "Agreement, lift and who is left out", _served(rows), listed=False),
    ]
    if len(scaled):
        tables.insert(
            1,
            ResultTable(
                "scale",
                f"The same at δ = {delta:g} as the population grows",
                scaled,
                shown=_wide(scaled, "n"),
            ),
        )
    runs = int(rows["runs"].sum())
    constants = at_delta.groupby("world", sort=False)["constant"].max()
    summary = [
        *_verdicts(_among(at_delta, typical), growth, constants, AXIOMS[axiom], delta),
        *_flatness(scaled),
        f"This rests on {runs:,} runs, each audited against every statement of its world. Measurements "
        "are not a proof: another population can need more.",
    ]
    charts = list(
        _charts(_among(rates, typical), _among(at_delta, main), _among(at_delta, typical), scaled, delta)
    )
    return Findings(rows, summary, tables, charts, {"process_runs": runs, "constant": constants.to_dict()})


def _served(rows: pd.DataFrame) -> pd.DataFrame:
    tables = (means(rows, [*KEY, "sample_size"], name).assign(measure=name) for name in SERVED)
    return pd.concat(tables, ignore_index=True)


def _among(table: pd.DataFrame, curves: Sequence[Curve]) -> pd.DataFrame:
    keys = [(curve.world, curve.k, curve.d, curve.n) for curve in curves]
    return table[pd.MultiIndex.from_frame(table[KEY]).isin(keys)]


def _wide(table: pd.DataFrame, across: str) -> pd.DataFrame:
    return side_by_side(table.rename(columns={"needed": "mean"}), ["world", "d", "k"], across, "{:,.0f}")


def _verdicts(
    table: pd.DataFrame, growth: pd.DataFrame, constants: pd.Series, axiom: str, delta: float
) -> Iterator[str]:
    for world, rows in table.groupby("world", sort=False):
        row = rows.loc[(rows["k"] - 5).abs().idxmin()]
        setting = f"On {world} (k = {row.k}, d = {row.d}, n = {row.n:,})"
        if np.isnan(row.needed):
            yield f"{setting}, {axiom} failed in over {100 * delta:g}% of runs at every sample size."
            continue
        text = (
            f"{setting}, a sample of {row.needed:,.0f} brings failures of {axiom} down to {100 * delta:g}%. "
            f"The bound with C = 1 asks for {row.bound:,}; "
            f"C = {constants[world]:.2g} would cover each estimate for this world."
        )
        fits = growth[growth["world"] == world].itertuples()
        powers = [
            f"{fit.term} to the power {fit.exponent:.1f} ({fit.low:.1f} to {fit.high:.1f})" for fit in fits
        ]
        yield text + (f" The need grows as {', and as '.join(powers)}." if powers else "")


def _flatness(scaled: pd.DataFrame) -> Iterator[str]:
    for (world, k), rows in scaled.dropna(subset="needed").groupby(["world", "k"], sort=False):
        sizes = ", ".join(f"{row.needed:,.0f} of {row.n:,}" for row in rows.itertuples())
        overlap = rows["low"].max() <= rows["high"].fillna(np.inf).min()
        verdict = (
            "The intervals overlap, so no growth shows." if overlap else "It is not flat over this range."
        )
        yield f"On {world} with k = {k}, the sample needed is {sizes} people. {verdict}"


def _charts(
    rates: pd.DataFrame, main: pd.DataFrame, typical: pd.DataFrame, scaled: pd.DataFrame, delta: float
) -> Iterator[Chart]:
    for number, (world, table) in enumerate(rates.groupby("world", sort=False), 1):
        caption = (
            f"Failure rate against sample size on {world}, with 95% intervals. "
            "Triangles mark the sample that the bound asks for with C = 1."
        )
        plain = re.sub(r"[^a-z0-9]+", "-", str(world).lower()).strip("-")[:40]
        yield Chart(
            f"failures-{number}-{plain}".strip("-"), caption, partial(failure_curves, table, delta), (6.4, 4)
        )
    middle = main[main["k"] == main.loc[(main["k"] - 5).abs().idxmin(), "k"]]
    for by, table, subject in (
        ("k", typical, "seats"),
        ("d", middle, "VC dimension"),
        ("n", scaled, "people"),
    ):
        if len(table) and table.groupby("world")[by].nunique().max() > (2 if by == "d" else 1):
            caption = (
                f"The sample that reaches δ = {delta:g} against {subject}, with 95% intervals and the bound."
            )
            yield Chart(f"by-{by}", caption, partial(sample_needed, table, by))
