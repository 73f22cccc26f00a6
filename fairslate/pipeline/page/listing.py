"""Every statement of the input: its votes, its topic, and why it has a seat or none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fairslate.analysis.slates.counts import counts_of
from fairslate.analysis.slates.layout import seat_label
from fairslate.analysis.slates.result import Result
from fairslate.analysis.slates.small_groups import SMALLEST_CELL
from fairslate.core.files import write_csv
from fairslate.core.scenario import Source
from fairslate.core.statement import Statement
from fairslate.core.votes import Tally
from fairslate.report.language import Sentence

SET_ASIDE = {
    "excluded": Sentence("Struck by whoever ran this analysis."),
    "profile": Sentence("About the voter, and so used only to describe groups."),
    "too-new": Sentence("Too few votes to judge."),
    "pooled": Sentence("Counted towards a key point that says the same."),
    "second-hand": Sentence("About what other people might think."),
    "moderated": Sentence("Rejected by the conversation’s moderator."),
}


@dataclass(frozen=True)
class Row:
    """`share` is the weighted share of its real votes that agree. `seat` is its letter on the slate, if any.

    `difference` says why the counts are not those that the export states. A `hidden` row is a census
    statement with a count so small that it could point at someone.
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
    hidden: bool = False


def rows_of(result: Result) -> dict[str, Row]:
    """By id: the candidates, and then those set aside.

    A rejected statement has no text, and neither has a written answer that may not be quoted.
    """
    scenario, division = result.scenario, result.division
    reasons = _reasons(result) | {each.statement.id: SET_ASIDE[each.reason] for each in scenario.set_aside}
    census = {each.statement.id for each in scenario.set_aside if each.reason == "profile"}
    aside = [
        replace(each.statement, text="") if each.reason == "moderated" else each.statement
        for each in scenario.set_aside
    ]
    scored = {each.id: each for each in result.pool.statements}
    statements = [*({each.id: each for each in scenario.statements} | scored).values(), *aside]
    if scenario.sampled or (scenario.real_votes is None and scenario.ballots is None):
        seated = set(result.seating.ids)
        statements = [
            each if each.id in seated or scenario.source.may_quote(each.text) else replace(each, text="")
            for each in statements
        ]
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
            [camps.tally(column, camp) for camp in range(len(camps.agree))]
            if camps and each.id not in census
            else (),
            camps.share[:, column].tolist() if camps and each.id not in census else (),
            each.id in scored,
            seats.get(each.id, ""),
            reasons.get(each.id, ""),
            _difference(scenario.source, each.id, overall.tally(column)),
            hidden=each.id in census
            and min(overall.agree[0, column], overall.disagree[0, column]) < SMALLEST_CELL,
        )
        for column, each in enumerate(statements)
    }


def _reasons(result: Result) -> dict[str, str]:
    labels = {entry.id: seat_label(place) for place, entry in enumerate(result.slate)}
    reasons: dict[str, str] = dict.fromkeys(result.pool.columns, "")
    for twin, seat in result.audit.twin_of.items():
        reasons[twin] = Sentence("It says much the same as {letter} on the slate.", letter=labels[seat])
    return reasons | {id: Sentence("On the slate as {letter}.", letter=each) for id, each in labels.items()}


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
        yield from ["", "", ""] if row.hidden else row.votes.to_json().values()
        yield from [round(row.share, 4) if row.votes.total and not row.hidden else ""] * weighted
        by_camp = [count for tally in row.by_camp for count in tally.to_json().values()]
        yield from by_camp or [""] * 3 * len(camps)
        yield from (row.seat, row.why or "It was not chosen.", "" if row.hidden else row.difference)

    write_csv(path, header, (list(cells(row)) for row in rows.values()))
