"""What the unseen votes might have been, and whether the verdicts would survive it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core import axioms, progress
from fairslate.core.arrays import Flags, Floats, Group, Integers
from fairslate.core.axioms import Verdict, Witness
from fairslate.core.intervals import Interval
from fairslate.core.pool import Pool, blocks
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate

DRAWS = 100
#: An axiom holds if its chance is this or more, and fails if the chance of that is.
SURE = 0.95
_RIVALS, _MOST_TO_SETTLE = 25, 5
#: Larger populations are completed for a random sample of this many.
MOST_PEOPLE = 2500


def has_gaps(scenario: Scenario) -> bool:
    return scenario.real_votes is not None and len(scenario.real_votes) < scenario.n * scenario.m


def completions(pool: Pool, columns: Integers, group: Group, rng: np.random.Generator) -> Iterator[Flags]:
    """Statements × people: real votes, and the others cast by the chances of a plausible proxy."""
    assert pool.draw is not None
    known = pool.chances(columns, group)
    unseen, agreed = (known > 0) & (known < 1), known == 1
    for _ in range(DRAWS):
        chances = pool.draw(columns, group, rng)
        yield agreed | (unseen & (rng.random(chances.shape, np.float32) < chances))


@dataclass(frozen=True)
class AboutPeople:
    """What is probably true of the real people. `largest` is the largest expected uncovered coalition."""

    jr: Verdict
    ejr_plus: Verdict
    coverage: Interval
    largest: Witness | None


def audit_people(pool: Pool, slate: Slate, seed: int, strict: bool = False) -> AboutPeople:
    """JR and EJR+ over many plausible completions of the unseen votes.

    Cutting each chance at a half would shrink minorities, and overstate who is left out.
    """
    rng = np.random.default_rng([seed, DRAWS])
    seats, group = pool.columns_of(slate.statements), pool.sample(MOST_PEOPLE, rng)
    weights = np.ones(len(group), np.float32) if pool.weights is None else pool.weights[group] * 1.0
    weights, levels = (
        (weights / weights.sum()).astype(np.float32),
        np.arange(1, min(slate.k, len(seats) + 1) + 1),
    )
    allowed = axioms.challengers(pool, seats, strict)
    allowed[seats] = False
    short = _short_of(pool.chances(seats, group), len(levels)) * weights
    expected = np.vstack([pool.chances(block, group) @ short.T for block in blocks(pool.m, len(group))])
    expected *= allowed[:, None] * slate.k / levels
    # Only the strongest at each level could ever be the witness.
    rivals = np.unique(np.argsort(-expected, axis=0)[:_RIVALS])
    rivals = rivals[allowed[rivals]]
    margins, covered = np.zeros((DRAWS, len(rivals), len(levels))), np.zeros(DRAWS)
    draws = completions(pool, np.array([*seats, *rivals], np.intp), group, rng)
    for draw, approves in enumerate(progress.track(draws, "Drawing the unseen votes", DRAWS)):
        # A sample of the people is itself drawn again, so that its luck counts as doubt.
        counts = weights if len(group) == pool.n else weights * rng.poisson(size=len(group))
        counts = counts / counts.sum()
        lacking = (approves[: len(seats)].sum(axis=0) < levels[:, None]) * counts
        margins[draw] = approves[len(seats) :] @ lacking.T * (slate.k / levels)
        covered[draw] = 1 - lacking[0].sum()
    jr, ejr_plus = (_decide(pool, seats, rivals, margins[..., :most]) for most in (1, len(levels)))
    worst = int(expected[:, 0].argmax())
    largest = _expected_witness(pool, seats, worst, 1) if expected[worst, 0] else None
    return AboutPeople(jr, ejr_plus, _interval(covered), largest if largest and largest.size else None)


def _short_of(seated: Floats, levels: int) -> Floats:
    """Row ℓ − 1 is each person's chance of approving fewer than ℓ of the seated statements."""
    exactly = np.zeros((levels, seated.shape[1]), np.float32)
    exactly[0] = 1
    for chance in seated:
        exactly[1:] += (exactly[:-1] - exactly[1:]) * chance
        exactly[0] *= 1 - chance
    return exactly.cumsum(axis=0)


def _decide(pool: Pool, seats: Sequence[int], rivals: Integers, margins: Floats) -> Verdict:
    """The verdict from margins as draws × rivals × levels. One of 1 or more breaks the axiom."""
    broken = margins >= 1 - 1e-6
    chance = 1 - float(broken.any(axis=(1, 2)).mean())
    margin = _interval(margins.max(axis=(1, 2), initial=0))
    if chance >= SURE:
        return Verdict(True, None, chance, margin)
    if chance <= 1 - SURE:
        rival, level = np.unravel_index(margins.mean(axis=0).argmax(), margins.shape[1:])
        return Verdict(
            False, _expected_witness(pool, seats, int(rivals[rival]), int(level) + 1), chance, margin
        )
    often = broken.any(axis=2).mean(axis=0)
    threats = rivals[np.argsort(-often, kind="stable")[: min(_MOST_TO_SETTLE, np.count_nonzero(often))]]
    columns = [*threats.tolist(), *seats]
    chances = pool.chances(columns)
    open_columns = np.array(columns)[((chances > 0) & (chances < 1)).any(axis=1)]
    return Verdict(None, None, chance, margin, tuple(pool.statements[j].id for j in open_columns.tolist()))


def _expected_witness(pool: Pool, seats: Sequence[int], column: int, level: int) -> Witness:
    """A coalition at its expected size, with the people who are likeliest to be in it."""
    belongs = pool.chances([column])[0] * _short_of(pool.chances(seats), level)[-1]
    size = round(float(belongs.sum(dtype=float)))
    likeliest = np.sort(np.argsort(-belongs, kind="stable")[: min(size, axioms.MOST_LISTED)])
    share = None if pool.weights is None else float(pool.mean(belongs))
    ids = tuple(pool.participants[position] for position in likeliest.tolist())
    return Witness(pool.statements[column].id, level, size, ids, share=share)


def _interval(draws: Floats) -> Interval:
    return Interval(float(draws.mean()), *np.quantile(draws, [0.025, 0.975]).tolist())


def expected_support(pool: Pool, columns: Sequence[int], seed: int) -> list[Interval]:
    """The share of everyone expected to agree with each statement, had they all seen it."""
    rng = np.random.default_rng([seed, DRAWS, 1])
    group = pool.sample(4 * MOST_PEOPLE, rng)
    draws = completions(pool, np.array(columns, np.intp), group, rng)
    spreads = 1.96 * np.std([pool.mean(approves, group) for approves in draws], axis=0, ddof=1)
    shares = pool.mean(pool.chances(columns))
    return [
        Interval(share, max(0.0, share - spread), min(1.0, share + spread))
        for share, spread in zip(shares.tolist(), spreads.tolist(), strict=True)
    ]
