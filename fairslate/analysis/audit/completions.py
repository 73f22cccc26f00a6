"""What the unseen votes might have been, and whether the verdicts would survive it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fairslate.core import axioms, bits, progress
from fairslate.core.arrays import Flags, Group, Integers
from fairslate.core.intervals import Interval
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.oracles.proxies.votes.pools import characteristic

DRAWS = 40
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


def plausible_verdicts(
    scenario: Scenario, pool: Pool, slate: Slate, seed: int, strict: bool = False
) -> dict[str, float]:
    """The share of completions in which each axiom holds. BJR keeps the same groups in every one."""
    rng = np.random.default_rng([seed, DRAWS])
    group, seats = pool.sample(MOST_PEOPLE, rng), pool.columns_of(slate.seats)
    sample = pool.among(group)
    graded = scenario.ratings is None and len(pool.layers) == 2
    predict = pool.predicted or pool.chances
    typical = bits.pack(characteristic(predict(np.arange(pool.m), group), sample.weights))
    held: dict[str, list[bool | None]] = {}
    draws = completions(pool, np.arange(pool.m), group, rng)
    for approves in progress.track(draws, "Auditing other ways the unseen votes could fall", DRAWS):
        approvals = bits.pack(approves)
        layers = (approvals, approvals & typical) if graded else (approvals,)
        drawn = replace(sample, layers=layers, lowest=0, approving=1)
        verdicts = {
            "jr": axioms.check_jr(drawn, seats, slate.k, strict=strict),
            "ejr_plus": axioms.check_ejr_plus(drawn, seats, slate.k, strict=strict),
        }
        # The model draws approval and not ratings, whose levels BJR would need.
        if slate.assignment is not None and scenario.ratings is None and not slate.words:
            verdicts["bjr"] = axioms.check_bjr(drawn, seats, slate.assignment[group], slate.k, strict=strict)
        for axiom, verdict in verdicts.items():
            held.setdefault(axiom, []).append(verdict.holds)
    return {axiom: results.count(True) / DRAWS for axiom, results in held.items()}


def expected_support(pool: Pool, columns: Sequence[int], seed: int) -> list[Interval]:
    """The share of everyone expected to agree with each statement, had they all seen it."""
    rng = np.random.default_rng([seed, DRAWS, 1])
    group = pool.sample(10 * MOST_PEOPLE, rng)
    draws = completions(pool, np.array(columns, np.intp), group, rng)
    spreads = 1.96 * np.std([pool.mean(approves, group) for approves in draws], axis=0, ddof=1)
    shares = pool.mean(pool.chances(columns))
    return [
        Interval(share, max(0.0, share - spread), min(1.0, share + spread))
        for share, spread in zip(shares.tolist(), spreads.tolist(), strict=True)
    ]
