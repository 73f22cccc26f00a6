"""Every statement of the input: its votes, its topic, and why it has a seat or none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fairslate.analysis.plots.slates import seat_label
from fairslate.analysis.slates.counts import counts_of
from fairslate.analysis.slates.result import Result
from fairslate.core.files import write_csv
from fairslate.core.pool import blocks, evenly
from fairslate.core.scenario import Source
from fairslate.core.statement import Statement
from fairslate.core.votes import Tally

SET_ASIDE = {
    "excluded": "Struck by whoever ran this analysis.",
    "profile": "It is about the voter, so it only describes groups.",
    "too-new": "Too few votes to judge.",
    "pooled": "Its votes count towards the key point that it makes.",
    "second-hand": "It tells what other people might think.",
    "moderated": "Rejected by the conversation’s moderator.",
}
_PEOPLE = 2500


@dataclass(frozen=True)
class Row:
    """`share` is the weighted share of its real votes that agree. `seat` is its letter on the slate, if any.

    `difference` says why the counts are not those that the export states.
    """

    statement: Statement
    votes: Tally
    share: float
    by_camp: Sequence[Tally]
    camp_shares: Sequence[float]
    candidate: bool
    seat: str
    why: str
    difference: str
    topic: str = ""


def rows_of(result: Result) -> dict[str, Row]:
    """By id: the candidates, and then those set aside. A rejected statement's text is not repeated."""
    scenario, division = result.scenario, result.division
    reasons = _reasons(result) | {each.statement.id: SET_ASIDE[each.reason] for each in scenario.set_aside}
    aside = [
        replace(each.statement, text="") if each.reason == "moderated" else each.statement
        for each in scenario.set_aside
    ]
    scored = {each.id: each for each in result.pool.statements}
    statements = [*({each.id: each for each in scenario.statements} | scored).values(), *aside]
    overall, seats = (
        counts_of(scenario, statements),
        {e.id: seat_label(p) for p, e in enumerate(result.slate)},
    )
    camps = counts_of(scenario, statements, division.camp) if division else None
    return {
        each.id: Row(
            each,
            overall.tally(column),
            float(overall.share[0, column]),
            [camps.tally(column, camp) for camp in range(len(camps.agree))] if camps else (),
            camps.share[:, column].tolist() if camps else (),
            each.id in scored,
            seats.get(each.id, ""),
            reasons.get(each.id, "Not put to the judge, which can weigh only some."),
            _difference(scenario.source, each.id, overall.tally(column)),
        )
        for column, each in enumerate(statements)
    }


def _reasons(result: Result) -> dict[str, str]:
    pool, people = result.pool, evenly(result.pool.n, _PEOPLE)
    entries = [
        (place, entry) for place, entry in enumerate(result.slate) if np.isin(people, entry.group).any()
    ]
    reasons = dict.fromkeys(pool.columns, "Others served more people.")
    if entries and result.procedure.name not in ("top", "random", "given"):
        member = np.array([np.isin(people, entry.group) for _, entry in entries], np.float32)
        member *= 1 if pool.weights is None else pool.weights[people] / pool.weights.mean()
        member /= member.sum(axis=1, keepdims=True)
        rates = np.vstack([pool.chances(block, people) @ member.T for block in blocks(pool.m, len(people))])
        own = rates[pool.columns_of(entry.statement for _, entry in entries), np.arange(len(entries))]
        for statement, theirs in zip(pool.statements, rates, strict=True):
            best = int(theirs.argmax())
            group, everyones = seat_label(entries[best][0]), theirs.min() >= 0.5 and len(theirs) > 1
            reasons[statement.id] = (
                "No group mostly agrees with it." if theirs[best] < 0.5
                else "Every group leans to it, and seats go to what sets one apart." if everyones
                else f"Group {group} likes it most, but prefers its own." if theirs[best] < own[best]
                else f"Group {group} likes it most, but its own adds more to the slate."
            )  # fmt: skip
    elif result.procedure.name != "top":
        reasons = dict.fromkeys(pool.columns, "It was not chosen.")
    labels = {entry.id: seat_label(place) for place, entry in enumerate(result.slate)}
    reasons |= {
        twin: f"It says much the same as {labels[seat]}." for twin, seat in result.audit.twin_of.items()
    }
    for entry in result.slate:
        how = (
            "pinned by the organiser"
            if entry.pinned
            else "in a spare seat"
            if entry.filled
            else "for its group"
        )
        reasons[entry.id] = f"On the slate as {labels[entry.id]}, {how}."
    return reasons


def _difference(source: Source, id: str, votes: Tally) -> str:
    stated, gone = source.exported.get(id), source.uncounted.get(id, (0, 0))
    here = (votes.agree, votes.disagree)
    if stated in (None, here) and not any(gone):
        return ""
    whole = (here[0] + gone[0], here[1] + gone[1])
    stated, causes = stated or whole, [f"{sum(gone):,} by people left out"] * any(gone)
    if (rest := sum(stated) - sum(whole)) > 0:
        causes.append(f"{rest:,} repeated, changed or missing from its vote file")
    said = f"The export has {stated[0]:,} for and {stated[1]:,} against"
    said += f", counting {' and '.join(causes)}." if causes else "."
    return said + " Its totals do not match its own vote file." * (rest <= 0 and stated != whole)


def write_statements(path: Path, rows: Mapping[str, Row], result: Result) -> None:
    camps = range(1, len(result.division.shares) + 1) if result.division else ()
    weighted = result.scenario.weights is not None
    header = [
        *("id", "text", "origin", "seeded", "question", "topic", "agree", "disagree", "pass"),
        *["weighted_share_agreeing"] * weighted,
        *(f"camp_{camp}_{vote}" for camp in camps for vote in ("agree", "disagree", "pass")),
        *("seat", "why", "difference_from_export"),
    ]

    def cells(row: Row) -> Iterator[object]:
        each = row.statement
        yield from (each.id, each.text, each.origin, "yes" if each.seeded else "no", each.question, row.topic)
        yield from row.votes.to_json().values()
        yield from [round(row.share, 4) if row.votes.total else ""] * weighted
        yield from (count for tally in row.by_camp for count in tally.to_json().values())
        yield from (row.seat, row.why, row.difference)

    write_csv(path, header, (list(cells(row)) for row in rows.values()))
