"""The slate as the pages show it: plain data, small enough to send back from the moderator's process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from fairslate.analysis.slates.result import Result
from fairslate.analysis.slates.stability import Stability
from fairslate.core.text import counted
from fairslate.core.votes import AGREE, Tally
from fairslate.pipeline.page.sentences import Finding, Headline, findings, headlines, scope
from fairslate.server.records import StoredVotes

#: A seat is steady if this share of the slates chosen for random halves of the people has its like.
STEADY = 0.8
#: Routed votes are said to lean if chance would part them so far from those by lot this rarely.
RARELY = 0.01
_FEWEST_COMPARED = 5


@dataclass(frozen=True)
class Seat:
    """A statement of the slate, by its id in the store. All the votes are real."""

    statement: int
    seats: int
    members: int
    votes: Tally
    member_votes: Tally
    by_lot: Tally
    stability: Stability | None


@dataclass(frozen=True)
class Leaning:
    """Whether routed votes agree at other rates than those drawn by lot, on the statements with both."""

    statements: int
    p_value: float

    @property
    def found(self) -> bool:
        return self.p_value < RARELY


@dataclass(frozen=True)
class Standing:
    """`own` gives the statement that stands for each person. If `settled`, the slate is the report's."""

    seats: Sequence[Seat]
    own: Mapping[int, int]
    k: int
    settled: bool
    camps_found: bool
    headlines: Sequence[Headline]
    warnings: Sequence[str]
    findings: Sequence[Finding]
    promised: Sequence[str]
    scope: str
    outlook: Headline
    leaning: Leaning | None


def standing_of(result: Result, ids: Mapping[str, int], cast: StoredVotes, *, settled: bool) -> Standing:
    """`ids` gives the store's id for each of the result's statements."""
    drawn, camps_found = cast.where(cast.by_lot), bool(result.camps and result.camps.found)
    seats = [
        Seat(
            ids[entry.id],
            entry.seats,
            len(entry.group),
            entry.votes,
            entry.member_votes,
            Tally.of(drawn.value[drawn.statement == ids[entry.id]]),
            entry.stability,
        )
        for entry in result.slate
    ]
    too_new = sum(each.reason == "too-new" for each in result.scenario.set_aside)
    return Standing(
        seats,
        {int(member): ids[entry.id] for entry in result.slate for member in entry.members},
        result.k,
        settled,
        camps_found,
        headlines(result.camps),
        result.warnings,
        findings(result.audit),
        result.procedure.promises,
        scope(result.audit),
        _outlook(seats, too_new, camps_found),
        leaning_of(cast),
    )


def _outlook(seats: Sequence[Seat], too_new: int, camps_found: bool) -> Headline:
    """Whether more votes would still change the slate, going by slates chosen for half the people."""
    tested = [seat.stability for seat in seats if seat.stability]
    if not tested:
        return Headline("Yes", "Too few people have voted to test how steady the slate is.")
    if not camps_found:
        return Headline("Yes", "No camps have shown yet, so chance decides much of the slate.")
    same = sum(each.same_statement >= STEADY * each.resamples for each in tested)
    alike = sum(each.same_supporters >= STEADY * each.resamples for each in tested)
    text = (
        f"The slate was chosen again for {tested[0].resamples} random halves of the people. Of its "
        f"{counted(len(seats), 'statement')}, {same} came back at least four times in five, and {alike} "
        "if a statement with the same supporters counts."
    )
    if too_new:
        text += f" {counted(too_new, 'statement has', 'statements have')} too few votes to compete yet."
    if alike < len(seats) or too_new:
        return Headline("They may", text)
    return Headline("Probably not" if same == len(seats) else "The wording, but probably not the camps", text)


def leaning_of(cast: StoredVotes) -> Leaning | None:
    """The sum of each statement's chi-square. None until some statement has enough votes of both kinds."""
    column = np.unique(cast.statement, return_inverse=True)[1]
    agreed = cast.value == AGREE
    total, agrees, drawn, drawn_agrees = (
        np.bincount(column, weights)
        for weights in (np.ones(len(column)), agreed, cast.by_lot, agreed & cast.by_lot)
    )
    rate = agrees / total
    variance = drawn * (total - drawn) / np.maximum(total - 1, 1) * rate * (1 - rate)
    fit = (np.minimum(drawn, total - drawn) >= _FEWEST_COMPARED) & (variance >= 1)
    if not fit.any():
        return None
    statistic = (np.square(drawn_agrees - drawn * rate)[fit] / variance[fit]).sum()
    return Leaning(int(fit.sum()), float(chdtrc(fit.sum(), statistic)))
