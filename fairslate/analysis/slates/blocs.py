"""Find ballots that are too alike for chance, as when one person votes from many accounts.

Honest partisans also vote alike. So a set of ballots is a bloc only if the vote model can hardly imagine
anyone else casting them, and they differ from each other far less than other people differ from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.special import bdtr, logsumexp

from fairslate.core.arrays import Flags, Floats, Group, Integers
from fairslate.core.pool import Pool, evenly
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, DISAGREE, PASS, Votes
from fairslate.oracles.proxies.votes.pools import model_of
from fairslate.oracles.proxies.votes.vote_model import VoteModel, fit_vote_model

#: A bloc has at least this many ballots and this share of all, or else is a tenth of a small group.
FEWEST_BALLOTS, LEAST_SHARE = 8, 0.02
#: A copy has this many votes in common with the bloc's ballot, and differs on no more than this share.
FEWEST_VOTES, MOST_CHANGED = 10, 0.12
#: Each ballot must be this many times likelier as a copy than as an honest person's.
ODDS = 1000
#: The bloc's ballots stray this many times less often than the vote model is wrong about other people.
TIGHTNESS = 3
_SHARP = 0.03  # Where the model doubts less than this, everyone votes in step, and no set stands out.
_SEARCHED, _MOST_STATEMENTS, _TRIES, _IMAGINED = 1200, 300, 6, 500
_FITTED, _SWEEPS = 1000, 6
_NEAR = 0.2  # The share of other people who are taken to be in a person's own camp.
_KINDS = np.array([AGREE, PASS, DISAGREE])


@dataclass(frozen=True, eq=False)
class Bloc:
    """`members` are positions in the scenario. Their ballot has `votes` votes, and agrees with `backs`."""

    members: Group = field(repr=False)
    votes: int
    backs: tuple[str, ...]

    @property
    def size(self) -> int:
        return len(self.members)

    def to_json(self, participants: Sequence[str]) -> dict[str, Any]:
        members = [participants[position] for position in self.members.tolist()]
        return {"size": self.size, "votes": self.votes, "backs": list(self.backs), "members": members}


def find_blocs(scenario: Scenario, model: VoteModel | None = None) -> tuple[Bloc, ...]:
    """The blocs among a scenario's voters, the largest first. `model` saves fitting the vote model again."""
    votes = scenario.real_votes
    if not votes or scenario.sampled or votes.m < FEWEST_VOTES:
        return ()
    fewest, found = max(3, min(FEWEST_BALLOTS, votes.n // 10), LEAST_SHARE * votes.n), []
    free = np.ones(votes.n, np.bool_)
    for columns, ballot in (*_repeated_ballots(votes, fewest), *_shared_ballots(votes)):
        cast, changed = _compare(votes, columns, ballot)
        members: Group = np.flatnonzero(free & (cast >= FEWEST_VOTES) & (changed <= MOST_CHANGED * cast))
        others = np.setdiff1d(np.flatnonzero(free), members)
        if len(members) < fewest or len(others) < FEWEST_BALLOTS:
            continue
        # A bloc bends the model towards itself. So the quick tests are followed by one without it.
        model = model or model_of(scenario, _SWEEPS)
        assert model is not None
        theirs, imagined = votes.restricted(members, columns), evenly(len(others), _IMAGINED)
        if not _is_tight(theirs, ballot, model.chances(columns, others[imagined])):
            continue
        if not _outdoes_honest_camps(theirs, ballot, votes.restricted(others[imagined], columns)):
            continue
        honest = fit_vote_model(
            votes.restricted(others[evenly(len(others), _FITTED)], columns), sweeps=_SWEEPS
        )
        members = members[_beyond_chance(theirs, ballot, honest)]
        if len(members) >= fewest:
            free[members] = False
            backs = tuple(scenario.statements[column].id for column in columns[ballot == AGREE].tolist())
            found.append(Bloc(members, len(columns), backs))
    return tuple(sorted(found, key=lambda bloc: -bloc.size))


def with_blocs(pool: Pool, blocs: Sequence[Bloc]) -> Pool:
    """The pool, knowing every member of a bloc but its first for a copy."""
    if not blocs:
        return pool
    copies = np.zeros(pool.n, np.bool_)
    copies[np.concatenate([bloc.members[1:] for bloc in blocs])] = True
    return replace(pool, copies=copies)


def _repeated_ballots(votes: Votes, fewest: float) -> list[tuple[Integers, Integers]]:
    """The statements and votes of each ballot that at least so many people cast exactly."""
    marks = np.random.default_rng(0).integers(2**32, size=(votes.m, 3)).astype(float)
    digests = np.bincount(votes.participant, marks[votes.statement, votes.value + 1], votes.n)
    _, firsts, copies = np.unique(digests, return_index=True, return_counts=True)
    people = firsts[(copies >= fewest) & (votes.per_participant()[firsts] >= FEWEST_VOTES)]
    return [votes.by(person) for person in people.tolist()]


def _shared_ballots(votes: Votes) -> list[tuple[Integers, Integers]]:
    """The statements and votes of a few ballots that many people in a sample nearly cast."""
    most_seen = np.argsort(-votes.per_statement(), kind="stable")[:_MOST_STATEMENTS]
    sample = votes.restricted(evenly(votes.n, _SEARCHED), most_seen)
    marks, common, same = _overlaps(sample)
    # Long ballots that match tell far more than short ones.
    links = np.where((common >= FEWEST_VOTES) & (same >= (1 - MOST_CHANGED) * common), same**2, 0)
    np.fill_diagonal(links, 0)
    ballots: list[tuple[Integers, Integers]] = []
    while len(ballots) < _TRIES and links.any():
        centre = int(links.sum(axis=1).argmax())
        alike = np.append(np.flatnonzero(links[centre] >= links[centre].max() / 4), centre)
        tallies = marks[alike].sum(axis=0)
        voted = tallies.sum(axis=0) >= 2
        ballots.append((most_seen[voted], _KINDS[tallies.argmax(axis=0)[voted]]))
        links[alike] = links[:, alike] = 0
    return ballots


def _overlaps(votes: Votes) -> tuple[Floats, Floats, Floats]:
    """Votes as people × kinds × statements. For each two people: statements in common, and equal votes."""
    marks = np.zeros((votes.n, len(_KINDS), votes.m), np.float32)
    marks[votes.participant, AGREE - votes.value, votes.statement] = 1
    seen, flat = marks.sum(axis=1), marks.reshape(votes.n, -1)
    return marks, seen @ seen.T, flat @ flat.T


def _compare(votes: Votes, columns: Integers, ballot: Integers) -> tuple[Integers, Integers]:
    """For each person: their votes on a ballot's statements, and how many of those differ from it."""
    cast, changed = np.zeros((2, votes.n), np.int32)
    for column, vote in zip(columns.tolist(), ballot.tolist(), strict=True):
        voters, values = votes.on(column)
        cast[voters] += 1
        changed[voters] += values != vote
    return cast, changed


def _is_tight(theirs: Votes, ballot: Integers, chances: Floats) -> bool:
    """Whether these votes stray from a ballot far less often than other people's do from their chances."""
    strays = (theirs.value == AGREE) != (ballot[theirs.statement] == AGREE)
    doubt = np.minimum(chances, 1 - chances).mean(axis=1)
    return bool(TIGHTNESS * strays.mean() < doubt[theirs.statement].mean() - _SHARP)


def _outdoes_honest_camps(theirs: Votes, ballot: Integers, others: Votes) -> bool:
    """Whether a camp that slips as often as the others do would hardly ever stray this little.

    With few people the vote model doubts even a tight camp, so this goes by the votes alone.
    """
    _, common, same = _overlaps(others)
    pairs = np.triu(common >= FEWEST_VOTES, 1)
    if not pairs.any():
        return True
    slip = np.quantile(1 - same[pairs] / common[pairs], _NEAR) / 2  # Either of two may slip.
    return bool(bdtr((theirs.value != ballot[theirs.statement]).sum(), len(theirs), slip) < 1 / ODDS)


def _beyond_chance(theirs: Votes, ballot: Integers, honest: VoteModel) -> Flags:
    """Which of these voters are far likelier to be copies of a ballot than to be like an honest voter."""
    columns, imagined = np.arange(theirs.m), evenly(len(honest.participants), _IMAGINED)
    agree = honest.chances(columns, imagined)
    disagree = agree / honest.leanings(columns, imagined).clip(1e-6) - agree
    as_others = np.zeros((theirs.n, len(imagined)))
    for vote, chances in (AGREE, agree), (PASS, 1 - agree - disagree), (DISAGREE, disagree):
        marks, given = np.zeros((theirs.n, theirs.m), np.float32), theirs.value == vote
        marks[theirs.participant[given], theirs.statement[given]] = 1
        # A model that never saw both passes and disagrees does not tell them apart.
        as_others += marks @ np.log(
            (1 - agree if vote == PASS and not honest.objections else chances).clip(1e-3)
        )
    cast, strays = theirs.per_participant(), theirs.where(theirs.value != ballot[theirs.statement])
    slip, changed = (len(strays) + 1) / (len(theirs) + 2), strays.per_participant()
    as_copy = (cast - changed) * np.log1p(-slip) + changed * np.log(slip)
    return as_copy - logsumexp(as_others, axis=1) + np.log(len(imagined)) > np.log(ODDS)
