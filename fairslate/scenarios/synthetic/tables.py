"""Worlds whose approvals are a table: party lists, random universes, near-threshold traps, real ballots."""

from typing import Annotated

import numpy as np
from pydantic import Field

from fairslate.core import bits
from fairslate.core.errors import InputError
from fairslate.core.pool import Pool
from fairslate.core.quota import Quota
from fairslate.scenarios.synthetic.finite import FiniteWorld, ListedUniverse
from fairslate.scenarios.synthetic.world import MOST_PEOPLE, People, Positive, Seed

MOST_ENTRIES = 400_000_000
Weight = Annotated[float, Field(gt=0, allow_inf_nan=False)]


def check_people(n: int) -> None:
    if n > MOST_PEOPLE:
        raise InputError(f"A world holds at most {MOST_PEOPLE:,} people, not {n:,}.")


def _check_entries(kinds: int, statements: int) -> None:
    if kinds * statements > MOST_ENTRIES:
        raise InputError(
            f"{kinds:,} different ballots on {statements:,} statements are too many to hold: "
            f"the limit is {MOST_ENTRIES:,} entries. Use fewer of either."
        )


def parties(
    n: People = 2000,
    seed: Seed = 0,
    shares: Annotated[tuple[Weight, ...], Field(min_length=1)] = (0.4, 0.25, 0.15, 0.12, 0.08),
    statements: Positive = 10,
) -> FiniteWorld:
    """Party lists: everyone approves the `statements` of their own party, and no others."""
    _check_entries(len(shares), len(shares) * statements)
    ends = np.rint(n * np.cumsum(sorted(shares, reverse=True)) / sum(shares))
    party = np.random.default_rng(seed).permutation(np.searchsorted(ends, np.arange(n), "right"))
    texts = [f"Party {p + 1}, statement {s + 1}" for p in range(len(shares)) for s in range(statements)]
    table = np.repeat(np.eye(len(shares), dtype=bool), statements, axis=1)
    return FiniteWorld("parties", ListedUniverse(table, texts), party, party)


def random_universe(
    n: People = 2000,
    seed: Seed = 0,
    statements: Positive = 256,
    approval: Annotated[float, Field(ge=0, le=1)] = 0.2,
    ballots: Positive | None = None,
) -> FiniteWorld:
    """Each person approves each statement independently. With `ballots`, people share that many ballots."""
    kinds = min(n, ballots or n)
    _check_entries(kinds, statements)
    table = np.random.default_rng(seed).random((kinds, statements), np.float32) < approval
    return FiniteWorld("random", ListedUniverse(table), np.arange(n) % kinds)


def threshold(
    n: People = 2000, seed: Seed = 0, k: Positive = 5, d: Annotated[int, Field(ge=1, le=16)] = 6
) -> FiniteWorld:
    """A trap for sampling with k seats, of VC dimension d.

    One statement has exactly ⌈n/k⌉ supporters, so JR needs it. Against it stand 2ᵈ decoys, each with
    exactly ⌊n/(k + 1)⌋, the most that `sampled` turns down. A decoy takes one of two equal blocks of
    people from each of d pairs, so the best decoy collects the luck of d separate draws.
    """
    decoy = n // (k + 1)
    if decoy < d:
        raise InputError(f"The threshold world needs n ≥ d(k + 1) = {d * (k + 1):,}, not {n:,}.")
    sizes = np.repeat(decoy // d + (np.arange(d) < decoy % d), 2)
    block = np.repeat(np.arange(2 * d + 1), [*sizes, n - 2 * decoy])
    entitled = np.arange(n) >= n - Quota(n, k).needed()

    blocks, members = np.divmod(np.arange(2 * (2 * d + 1)), 2)
    taken = np.arange(2**d) >> (blocks[:, None] // 2) & 1
    decoys = (taken == blocks[:, None] % 2) & (blocks[:, None] < 2 * d)
    texts = [*(f"Decoy {number + 1}" for number in range(2**d)), "The statement of the entitled group"]
    order = np.random.default_rng(seed).permutation(n)
    table = ListedUniverse(np.column_stack([decoys, members == 1]), texts)
    return FiniteWorld("threshold", table, (2 * block + entitled)[order], entitled[order].astype(np.int8))


def from_pool(pool: Pool, n: int | None = None, seed: int = 0, name: str = "data") -> FiniteWorld:
    """A pool's approvals as a world. For another n, everyone is copied as evenly as n allows."""
    _check_entries(pool.n, pool.m)
    table = np.ascontiguousarray(bits.unpack(pool.approvals, pool.n).T)
    people = np.arange(pool.n) if n is None else np.resize(np.random.default_rng(seed).permutation(pool.n), n)
    return FiniteWorld(
        name, ListedUniverse(table, [each.text or each.id for each in pool.statements]), people
    )
