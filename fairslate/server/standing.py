"""A result as the pages show it: plain data, small enough to pass between processes and to store."""

from collections.abc import Sequence

import numpy as np

from fairslate.analysis.slates.blocs import Bloc, find_blocs
from fairslate.analysis.slates.result import Result
from fairslate.analysis.verification.verdict import Verification, VerifiedStatement
from fairslate.core.queries import APPROVES
from fairslate.core.scenario import Scenario
from fairslate.core.text import counted
from fairslate.core.votes import Tally
from fairslate.pipeline.page import sentences
from fairslate.server.records import Record, StoredVotes

#: A seat is steady if this share of the slates chosen for random halves of the people has its like.
STEADY = 0.8


class Card(Record):
    """A statement with its real votes."""

    text: str
    origin: str
    seats: int
    votes: Tally


class Seat(Card):
    """A statement of the slate, with its id in the store."""

    statement: int
    members: int
    member_votes: Tally
    by_lot: Tally


class Headline(Record):
    title: str
    text: str


class Check(Record):
    """One axiom of the audit. `holds` is None where it cannot be told."""

    name: str
    question: str
    answer: str
    holds: bool | None
    promised: bool


class Standing(Record):
    """The main round's slate for n people. `blocs` has the ids of the people in each."""

    seats: list[Seat]
    n: int
    k: int
    camps_found: bool
    headlines: list[Headline]
    warnings: list[str]
    checks: list[Check]
    scope: str
    outlook: Headline
    blocs: list[list[int]]


class BallotCard(Card):
    role: str
    unsupported: bool


class Ruling(Record):
    """The final round's verdict on the votes of n people. `blocs` has the ids of the people in each."""

    decision: str
    n: int
    verdict: str
    remarks: list[str]
    statements: list[BallotCard]
    fallback: list[BallotCard]
    blocs: Sequence[Sequence[int]] = ()


class Outcome(Record):
    """One count. It has neither a standing nor a ruling while there are too few votes.

    `erasures` and `set_aside` are the people who had erased their data, or were set aside, at the time.
    It is `recounted` if an earlier closed result was given up.
    """

    at: int = 0
    erasures: int = 0
    set_aside: int = 0
    recounted: bool = False
    standing: Standing | None = None
    ruling: Ruling | None = None


def standing_of(result: Result, cast: StoredVotes) -> Standing:
    drawn, camps_found = cast.where(cast.by_lot), bool(result.camps and result.camps.found)
    seats = [
        Seat(
            text=entry.text,
            origin=entry.origin,
            seats=entry.seats,
            votes=entry.votes,
            statement=int(entry.id),
            members=len(entry.group),
            member_votes=entry.member_votes,
            by_lot=Tally.of(drawn.value[drawn.statement == int(entry.id)]),
        )
        for entry in result.slate
    ]
    return Standing(
        seats=seats,
        n=result.n,
        k=result.k,
        camps_found=camps_found,
        headlines=[Headline(title=h.title, text=h.text) for h in sentences.headlines(result.camps)],
        warnings=list(result.warnings),
        checks=[_check_of(finding, result) for finding in sentences.findings(result.audit)],
        scope=sentences.scope(result.audit),
        outlook=_outlook(result, camps_found),
        blocs=_list_members(result.blocs, result.scenario),
    )


def _list_members(blocs: Sequence[Bloc], scenario: Scenario) -> list[list[int]]:
    return [[int(scenario.participants[member]) for member in bloc.members] for bloc in blocs]


def _check_of(finding: sentences.Finding, result: Result) -> Check:
    """The site shows no ids, so the statement that a finding names is quoted."""
    answer, scenario = finding.answer, result.scenario
    if finding.witness:
        text = scenario.statements[scenario.columns[finding.witness.statement]].text
        answer = answer.replace(f"statement {finding.witness.statement}", f"“{text}”", 1)
    return Check(
        name=finding.name,
        question=finding.question,
        answer=f"{answer} {finding.basis}".strip(),
        holds=result.audit.verdicts[finding.axiom].holds,
        promised=finding.axiom in result.procedure.promises,
    )


def place_people(result: Result) -> dict[int, int | None]:
    """The statement that stands for each person, or None if they agree with nothing on the slate.

    It is their group's if they agree with that, and otherwise the one that they like best. Agreement is
    predicted only where they cast no vote, so nobody gets a statement that they voted against.
    """
    people = [int(person) for person in result.pool.participants]
    if not result.slate:
        return dict.fromkeys(people)
    grades = result.pool.grades(result.pool.columns_of(result.seating.statements))
    agreed, best = grades >= APPROVES, grades.argmax(axis=0)
    for place, entry in enumerate(result.slate):
        best[entry.group[agreed[place, entry.group]]] = place
    ids, served = [int(entry.id) for entry in result.slate], set(np.flatnonzero(agreed.any(axis=0)).tolist())
    return {who: ids[best[position]] if position in served else None for position, who in enumerate(people)}


def ruling_of(verification: Verification, voted: Scenario | None) -> Ruling:
    def card_of(each: VerifiedStatement) -> BallotCard:
        return BallotCard(
            text=each.text or f"[{each.id}]",
            origin=each.origin,
            seats=each.seats,
            votes=each.votes,
            role=each.role,
            unsupported=each.id in verification.unsupported,
        )

    return Ruling(
        decision=verification.decision,
        n=verification.n,
        verdict=verification.verdict(),
        remarks=[*verification.remarks(), *verification.notes],
        statements=[card_of(each) for each in verification.statements],
        fallback=[card_of(each) for each in verification.fallback],
        blocs=[] if voted is None else _list_members(find_blocs(voted), voted),
    )


def _outlook(result: Result, camps_found: bool) -> Headline:
    """Whether more votes would still change the slate, going by slates chosen for half the people."""
    seats, too_new = result.slate, sum(each.reason == "too-new" for each in result.scenario.set_aside)
    tested = [seat.stability for seat in seats if seat.stability]
    if not tested:
        return Headline(title="Yes", text="Too few people have voted to test how steady the slate is.")
    if not camps_found:
        return Headline(title="Yes", text="No camps have shown yet, so chance decides much of the slate.")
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
        return Headline(title="They may", text=text)
    title = "Probably not" if same == len(seats) else "The wording, but probably not the camps"
    return Headline(title=title, text=text)
