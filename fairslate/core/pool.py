"""A closed set of statements with everyone's level for each: what audits and local search work on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from fairslate.core import bits
from fairslate.core.arrays import Bits, Flags, Floats, Group, Integers
from fairslate.core.quota import Quota
from fairslate.core.statement import Statement
from fairslate.core.weights import in_proportion

Columns = Sequence[int] | Integers
#: `measure(columns, group)` is a statements × participants array, computed when it is asked for.
Measure = Callable[[Integers, Group], Floats]


#: `draw(columns, group, rng)` is one plausible version of the chances, given what the proxy is unsure of.
Draw = Callable[[Integers, Group, np.random.Generator], Floats]


def no_twins(column: int) -> Sequence[int]:
    return ()


def blocks(m: int, n: int) -> list[Integers]:
    """The positions of m statements, in blocks small enough to hold a float for each of n participants."""
    height = max(4, (1 << 19) // n)
    return [np.arange(start, min(start + height, m)) for start in range(0, m, height)]


def evenly(n: int, most: int) -> Group:
    """Everyone, or if there are more than `most`, that many spread over all n. It is the same each time."""
    return np.arange(n) if n <= most else np.sort(np.random.default_rng(n).choice(n, most, replace=False))


@dataclass(frozen=True, eq=False, repr=False)
class Pool:
    """Levels as nested layers of bits: `layers[t][j]` holds those who put statement j above `lowest + t`.

    Level `approving` and above approve. `worth`, from 0 to 1, is the finer value that breaks ties
    and that local search raises; without it, the level is. `chance` is the probability of approving,
    where approvals are not all known. `twins(j)` gives the near-duplicates of statement j, and
    `echoes(j)` how nearly each statement repeats it.

    Camps can be found where there is a model of people's opinions. `predicted` is its chance of approving,
    which no real vote overrides, and `positions(group)` puts those who think alike close together.
    Where every statement has few votes, `doubt` is the standard error of each one's share, and counts
    against it. `weights` are survey weights in whole units. `beside` are statements seated for other people.
    `draw` is there if some approvals are predicted. `copies` flags ballots that only repeat a bloc's.
    """

    participants: Sequence[str]
    statements: Sequence[Statement]
    layers: tuple[Bits, ...]
    lowest: int = 0
    approving: int = 1
    worth: Measure | None = None
    chance: Measure | None = None
    twins: Callable[[int], Sequence[int]] = no_twins
    echoes: Callable[[int], Floats] | None = None
    predicted: Measure | None = None
    positions: Callable[[Group], Floats] | None = None
    doubt: Floats | None = None
    weights: Integers | None = None
    beside: tuple[int, ...] = ()
    draw: Draw | None = None
    copies: Flags | None = None

    @classmethod
    def from_levels(
        cls,
        participants: Sequence[str],
        statements: Sequence[Statement],
        levels: Integers,
        approving: int = 1,
    ) -> "Pool":
        """From a dense participants × statements array of levels, or of booleans."""
        lowest, highest = min(int(levels.min()), approving - 1), max(int(levels.max()), approving)
        layers = tuple(bits.pack_columns(levels > level) for level in range(lowest, highest))
        return cls(participants, statements, layers, lowest, approving)

    @property
    def n(self) -> int:
        return len(self.participants)

    @property
    def m(self) -> int:
        return len(self.statements)

    @property
    def approvals(self) -> Bits:
        """The approvers of each statement."""
        return self.layers[self.approving - self.lowest - 1]

    def quota(self, k: int) -> Quota:
        """What these people are owed of k seats."""
        return Quota(self.total, k)

    @cached_property
    def total(self) -> int:
        """Everyone's weight."""
        return self.n if self.weights is None else int(self.weights.sum())

    def support_among(self, rows: Bits, group: Bits) -> Integers:
        """The weight of the members of `group` in each row."""
        if self.weights is None:
            return bits.support_among(rows, group)
        return np.rint(bits.weight_among(rows, self.weights * bits.unpack(group, self.n) * 1.0)).astype(
            np.int64
        )

    def weight_of(self, group: Bits) -> int:
        return (
            bits.size_of(group)
            if self.weights is None
            else int(self.weights[bits.unpack(group, self.n)].sum())
        )

    def mean(self, values: np.ndarray, group: Group | None = None) -> Floats:
        """The weighted mean over the last axis, which is a group or everyone."""
        if self.weights is None:
            return values.mean(axis=-1, dtype=float)
        return np.average(values, axis=-1, weights=self.weights if group is None else self.weights[group])

    @cached_property
    def support(self) -> Integers:
        """The weight of each statement's approvers."""
        return self.support_among(self.approvals, bits.everyone(self.n))

    @cached_property
    def shares(self) -> Floats:
        """The expected share of everyone who approves each statement."""
        if self.chance is None:
            return self.support / self.total
        return np.concatenate([self.mean(self.chances(block)) for block in blocks(self.m, self.n)])

    @cached_property
    def columns(self) -> Mapping[str, int]:
        """Each statement's position, by id."""
        return {statement.id: column for column, statement in enumerate(self.statements)}

    def columns_of(self, statements: Iterable[Statement]) -> list[int]:
        return [self.columns[statement.id] for statement in statements]

    def levels(self, columns: Columns, group: Group | None = None) -> Integers:
        """Statements × participants, for a group or everyone."""
        rows = np.asarray(columns, np.intp)
        levels = np.full((len(rows), self.n if group is None else len(group)), self.lowest, np.int16)
        for layer in self.layers:
            levels += (
                bits.unpack(layer[rows], self.n) if group is None else bits.flags_among(layer[rows], group)
            )
        return levels

    def values(self, columns: Columns, group: Group | None = None) -> Floats:
        """The finer values, from 0 to 1, as statements × participants."""
        if self.worth is None:
            return (self.levels(columns, group) - self.lowest) / np.float32(len(self.layers))
        return self.worth(np.asarray(columns, np.intp), np.arange(self.n) if group is None else group)

    def chances(self, columns: Columns, group: Group | None = None) -> Floats:
        """The probability of approving, which is 0 or 1 where it is known, as statements × participants."""
        if self.chance is None:
            return (self.levels(columns, group) >= self.approving).astype(np.float32)
        return self.chance(np.asarray(columns, np.intp), np.arange(self.n) if group is None else group)

    def grades(self, columns: Columns, group: Group | None = None) -> Floats:
        """What the approval query answers: 1 or more approves, and the finer value is the fraction."""
        whole = (self.levels(columns, group) - (self.approving - 1)).astype(np.float32)
        return whole if self.worth is None else whole + np.float32(0.99) * self.values(columns, group)

    def seatable_with(self, slate: Iterable[int]) -> Flags:
        """The statements that may be seated beside a slate, or challenge it: all but its near-duplicates."""
        allowed = np.ones(self.m, np.bool_)
        seated = [*self.beside, *slate]
        for column in seated if self.twins is not no_twins else ():
            if twins := self.twins(column):
                allowed[list(twins)] = False
        allowed[seated] = True
        return allowed

    def among(self, group: Group) -> "Pool":
        """The pool for a sample of participants, small enough to hold its finer values in memory."""

        def stored(measure: Measure | None) -> Measure | None:
            if measure is None:
                return None
            table = cache(lambda: measure(np.arange(self.m), group))
            return lambda columns, members: table()[columns].take(members, axis=1)

        place, draw = self.positions, self.draw
        return replace(
            self,
            participants=[self.participants[position] for position in group.tolist()],
            layers=tuple(bits.pack(bits.flags_among(layer, group)) for layer in self.layers),
            worth=stored(self.worth),
            chance=stored(self.chance),
            predicted=stored(self.predicted),
            weights=None if self.weights is None else self.weights[group],
            draw=draw and (lambda columns, members, rng: draw(columns, group[members], rng)),
            copies=None if self.copies is None else self.copies[group],
            positions=place and (lambda members: place(group[members])),
        )

    def typical(self, most: int) -> Group:
        """Up to `most` people, the same each time, in which a bloc counts once and weights are numbers."""
        people = np.arange(self.n) if self.copies is None else np.flatnonzero(~self.copies)
        if self.weights is None:
            return people[evenly(len(people), most)]
        weights = self.weights[people]
        units = int(weights.sum() // np.gcd.reduce(weights))
        return people[in_proportion(weights, units if units <= most else min(3 * len(people), most))]

    def sample(self, size: int, rng: np.random.Generator) -> Group:
        """Everyone, or if there are more than `size`, that many at random."""
        return np.arange(self.n) if self.n <= size else np.sort(rng.choice(self.n, size, replace=False))
