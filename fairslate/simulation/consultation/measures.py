"""How well a slate stands, by people's true opinions and by the moderator's belief about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

from fairslate.agents.belief import Belief
from fairslate.core import bits
from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.core.axioms import check_ejr_plus, largest_uncovered
from fairslate.core.ids import NumberedIds
from fairslate.core.pool import Pool
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, UNSEEN
from fairslate.oracles.proxies.votes.pools import characteristic
from fairslate.scenarios.synthetic.blocs import blocs
from fairslate.scenarios.synthetic.population import Population
from fairslate.simulation.consultation.truth import Truth

#: A seat is a camp's if that camp approves it most, and by this much more than everybody else does.
CAMP_LEAD = 0.25

#: What each column of the results means, without its prefix and its camp.
MEANINGS = {
    "coverage": "Coverage",
    "spoken_for": "Spoken for",
    "represented": "Represented",
    "lift": "Lift",
    "jr": "JR holds",
    "ejr_plus": "EJR+ holds",
    "margin": "JR margin",
    "seats": "Seats",
    "covered": "Covered",
    "share": "Share of the population",
    "voice": "Share of the voters",
    "polarisation": "Polarisation",
    "turnover": "Slate turnover",
    "present": "People present",
    "voters": "Accounts that have voted",
    "statements": "Statements posted",
    "votes": "Votes cast",
    "votes_per_voter": "Votes a voter",
    "sincere": "Votes that match true opinions",
    "approval_queries": "Approval queries",
    "generative_queries": "Generative queries",
    "generated": "Statements generated",
    "generated_seats": "Seats of generated statements",
    "revised": "Seats won by revisions",
    "hidden_agreement": "Agreement on hidden real votes",
    "hidden_lift": "Lift on hidden real votes",
    "hidden_votes": "Hidden votes of members",
    "passes": "Votes that are passes",
    "filled": "Spare seats filled",
    "least_covered": "Coverage of the worst-off camp",
    "universe_jr": "JR holds in the universe",
    "universe_ejr_plus": "EJR+ holds in the universe",
    "universe_margin": "JR margin in the universe",
    "rejected": "Rejected by verification",
}


_SHARES = (
    *("coverage", "spoken_for", "represented", "lift", "jr", "ejr_plus", "covered"),
    *(
        "share",
        "voice",
        "turnover",
        "sincere",
        "passes",
        "hidden_agreement",
        "hidden_lift",
        "rejected",
        "least_covered",
        "universe_jr",
        "universe_ejr_plus",
    ),
)


@dataclass(frozen=True)
class SlateScore:
    """`seats` and `covered` have an entry for each camp."""

    coverage: float
    spoken_for: float
    represented: float | None
    lift: float | None
    jr: bool
    ejr_plus: bool
    margin: float
    seats: Mapping[str, int]
    covered: Mapping[str, float | None]

    def columns(self, prefix: str = "") -> dict[str, float | None]:
        flat: dict[str, float | None] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Mapping):
                flat |= {f"{prefix}{field.name}.{camp}": each for camp, each in value.items()}
            else:
                flat[prefix + field.name] = value
        return flat


def measure_names(camps: Sequence[str]) -> list[str]:
    """Every measure that a run with these camps can report."""
    by_camp = ("seats", "covered", "share", "voice")
    standing = [field.name for field in fields(SlateScore)]
    names = [*MEANINGS, *(f"believed_{name}" for name in standing)]
    names += [f"verified_{name}" for name in standing if name not in ("represented", "lift")]
    return [
        full
        for name in names
        for full in (
            [f"{name}.{camp}" for camp in camps]
            if name.removeprefix("believed_").removeprefix("verified_") in by_camp
            else [name]
        )
    ]


def describe_measure(name: str) -> str:
    """A measure's name in words.

    >>> describe_measure("believed_seats.minority")
    'Seats: minority (believed)'
    """
    measure, _, camp = name.partition(".")
    view = {"believed": " (believed)", "verified": " (after verification)"}.get(measure.partition("_")[0], "")
    meaning = MEANINGS.get(measure.partition("_")[2] if view else measure)
    return name if meaning is None else meaning + (f": {camp}" if camp else "") + view


def is_share(name: str) -> bool:
    measure = name.partition(".")[0].removeprefix("believed_").removeprefix("verified_")
    return measure in _SHARES


def true_pool(truth: Truth, statements: Sequence[Statement]) -> Pool:
    """Everyone's true approvals of every posted statement. Rewordings of one idea are near-duplicates."""
    keys = [idea.key for idea in truth.ideas]

    def twins(column: int) -> list[int]:
        return [other for other, key in enumerate(keys) if key == keys[column] and other != column]

    return Pool(NumberedIds(truth.population.n), statements, (bits.pack(truth.approvals),), twins=twins)


def true_standing(
    truth: Truth, statements: Sequence[Statement], seats: Sequence[int], k: int, belief: Belief | None = None
) -> SlateScore:
    """Over the whole population, absent or not, and without fake accounts.

    With the belief that gave these seats, `represented` checks the seat that each real voter was given.
    """
    population, approves = truth.population, truth.approvals[list(seats)].astype(np.float32)
    own = None
    if belief is not None and seats:
        real = belief.voters < population.n
        own = belief.seat_of[real], belief.voters[real]
    return _standing(
        true_pool(truth, statements),
        seats,
        k,
        approves,
        characteristic(truth.chances(seats)),
        own,
        population.camp,
        population,
    )


def universe_standing(truth: Truth, seats: Sequence[int], k: int) -> dict[str, float | None]:
    """The axioms against every statement of a world, posted or not, while its opinions have not moved."""
    world, slate = truth.population.world, [truth.ideas[seat].source for seat in dict.fromkeys(seats)]
    if world is None or None in slate or not np.array_equal(truth.opinions, truth.population.opinions):
        return {}
    found = list(blocs(world, [each for each in slate if each], k))
    return {
        "universe_jr": not found[0].is_owed(world.n, k),
        "universe_ejr_plus": not any(bloc.is_owed(world.n, k) for bloc in found),
        "universe_margin": Quota(world.n, k).share(found[0].size),
    }


def hidden_standing(truth: Truth, belief: Belief | None) -> dict[str, float]:
    """By real votes that the run never saw: the share of members who agree with their seat, and its lift.

    Each seat counts by its members. Seats with no hidden vote of a member are left out.
    """
    known, seats, cast = truth.population.respondents, [], 0
    if known is None or belief is None:
        return {}
    for seat, idea in enumerate(truth.ideas[number] for number in belief.seats):
        if truth.is_from_file(idea):
            members = belief.voters[(belief.seat_of == seat) & (belief.voters < truth.population.n)]
            votes = known.hidden[idea.key]
            if len(own := votes[members][votes[members] != UNSEEN]):
                seats.append((np.mean(own == AGREE), np.mean(votes[votes != UNSEEN] == AGREE), len(members)))
                cast += len(own)
    if not seats:
        return {}
    theirs, everyones, sizes = np.array(seats).T
    return {
        "hidden_agreement": float(np.average(theirs, weights=sizes)),
        "hidden_lift": float(np.average(theirs - everyones, weights=sizes)),
        "hidden_votes": cast,
    }


def believed_standing(belief: Belief, population: Population, k: int) -> SlateScore:
    """Over the accounts that voted, from real votes and predictions. Camps only sort the results."""
    real = belief.voters < population.n
    camp = np.where(real, population.camp[np.where(real, belief.voters, 0)], -1)
    own = (belief.seat_of, np.arange(len(camp))) if belief.seats else None
    seats = belief.pool.columns_of(belief.slate.seats)
    assert belief.pool.predicted is not None
    typical = characteristic(belief.pool.predicted(np.array(seats, np.intp), np.arange(len(camp))))
    return _standing(belief.pool, seats, k, belief.chances[belief.seats], typical, own, camp, population)


def _standing(
    pool: Pool,
    seats: Sequence[int],
    k: int,
    chances: Floats,
    typical: Flags,
    own: tuple[Integers, Integers] | None,
    camp: Integers,
    population: Population,
) -> SlateScore:
    """`chances` is seats × people, as is `typical`, where agreeing would be characteristic of someone.

    `own` pairs seats with the people placed in them.
    """
    shares = chances.mean(axis=1, dtype=float)
    distinct = np.unique(np.asarray(seats, np.intp), return_index=True)[1]
    covered = 1 - np.prod(1 - chances[distinct], axis=0, dtype=float)
    spoken_for = 1 - np.prod(1 - (chances * typical)[distinct], axis=0, dtype=float)
    represented = lift = None
    if own is not None and len(own[0]):
        represented = float(chances[own].mean(dtype=float))
        lift = represented - float(shares[own[0]].mean())
    largest = largest_uncovered(pool, seats).size if pool.m else 0
    camps = {name: camp == index for index, name in enumerate(population.camp_names)}
    return SlateScore(
        coverage=float(covered.mean()),
        spoken_for=float(spoken_for.mean()),
        represented=represented,
        lift=lift,
        jr=not pool.quota(k).owes(largest),
        ejr_plus=not pool.m or bool(check_ejr_plus(pool, seats, k).holds),
        margin=pool.quota(k).share(largest),
        seats=dict(zip(camps, _seats_held(chances, list(camps.values())), strict=True)),
        covered={
            name: float(covered[flags].mean()) if flags.any() else None for name, flags in camps.items()
        },
    )


def _seats_held(chances: Floats, camps: Sequence[np.ndarray]) -> list[int]:
    sizes = np.array([flags.sum() for flags in camps])[:, None]
    approvers = np.array([chances[:, flags].sum(axis=1, dtype=float) for flags in camps])
    inside = approvers / np.maximum(sizes, 1)
    outside = (approvers.sum(axis=0) - approvers) / np.maximum(sizes.sum() - sizes, 1)
    keenest, seat = inside.argmax(axis=0), np.arange(len(chances))
    held = (inside - outside)[keenest, seat] >= CAMP_LEAD
    return np.bincount(keenest[held], minlength=len(camps)).tolist()


def turnover(before: Sequence[int], after: Sequence[int]) -> float | None:
    """The share of seats whose statement is new. None for the first slate.

    >>> turnover([3, 3, 5, 8], [3, 5, 5, 9])
    0.5
    """
    if not before or not after:
        return None
    kept = sum(min(before.count(statement), after.count(statement)) for statement in set(after))
    return 1 - kept / len(after)
