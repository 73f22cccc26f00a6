"""Sequential PAV, sequential Phragmén and the method of equal shares, which all read a pool.

They are abcvoting's `seqpav`, `seqphragmen` and `equal-shares`. A tie goes to the earliest statement.
"""

from collections.abc import Iterator

import numpy as np

from fairslate.agents.rules import Rule
from fairslate.core import bits
from fairslate.core.arrays import Flags, Floats
from fairslate.core.pool import Pool
from fairslate.core.queries import ApprovalOracle, GenerativeOracle, Round

#: Values this close, in proportion, differ only by rounding.
_TIE = 1e-12
#: Sums over many people round more.
_AFFORD = 1e-10


def pav(
    n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle, *, pool: Pool
) -> Iterator[Round]:
    """Seat the statement of greatest gain, where an approver who has ℓ on the slate counts 1/(ℓ + 1)."""
    slate: list[int] = []
    approved = np.zeros(n)
    while len(slate) < k and (allowed := _open(pool, slate)).any():
        gain = bits.weight_among(pool.approvals, _each(pool) / (approved + 1))
        yield _seat(pool, slate, _least(-gain, allowed))
        approved += bits.unpack(pool.approvals[slate[-1]], n)


def phragmen(
    n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle, *, pool: Pool
) -> Iterator[Round]:
    """Each seat is a load of 1 on its approvers. Seat the statement that leaves theirs the lightest."""
    return _by_load(pool, k, [], np.zeros(n))


def equal_shares(
    n: int, k: int, approval: ApprovalOracle, generation: GenerativeOracle, *, pool: Pool
) -> Iterator[Round]:
    """Everyone has k/n to spend, and a seat costs 1. Seat what its approvers can buy at the least each.

    When nothing is affordable, Phragmén's rule fills the rest, with what is left as a head start.
    """
    slate: list[int] = []
    money = np.full(n, pool.quota(k).share(1))
    while len(slate) < k and (cheapest := _cheapest(pool, money, _open(pool, slate))):
        column, price = cheapest
        yield _seat(pool, slate, column)
        money -= np.minimum(money, price) * bits.unpack(pool.approvals[column], n)
    yield from _by_load(pool, k, slate, -money)


def _by_load(pool: Pool, k: int, slate: list[int], load: Floats) -> Iterator[Round]:
    while len(slate) < k and (allowed := _open(pool, slate)).any():
        shared = (1 + bits.weight_among(pool.approvals, _each(pool) * load)) / np.maximum(pool.support, 1)
        yield _seat(pool, slate, _least(np.where(pool.support > 0, shared, k + 1), allowed))
        load[bits.unpack(pool.approvals[slate[-1]], pool.n)] = shared[slate[-1]]


def _cheapest(pool: Pool, money: Floats, allowed: Flags) -> tuple[int, float] | None:
    """The statement and its price a head. Each pass keeps those that can be had at the best price so far."""
    columns, price = np.flatnonzero(allowed & (pool.support > 0)), 1.0
    while len(columns):
        raised = bits.weight_among(pool.approvals[columns], _each(pool) * np.minimum(money, price))
        if raised.max() < 1 - _AFFORD:
            break
        lower = _least_price(pool, money, int(columns[raised.argmax()]))
        columns = columns[raised >= 1 - _AFFORD]
        if lower >= price * (1 - _TIE):
            prices = [_least_price(pool, money, column) for column in columns.tolist()]
            return int(columns[_least(np.array(prices), columns >= 0)]), min(prices)
        price = lower
    return None


def _least_price(pool: Pool, money: Floats, column: int) -> float:
    """The poorest approvers pay all that they have, and the others split the rest."""
    approvers = bits.members_of(pool.approvals[column], pool.n)
    approvers = approvers[np.argsort(money[approvers])]
    weights = np.broadcast_to(_each(pool), pool.n)[approvers]
    purses = weights * money[approvers]
    return float(((1 - purses.cumsum() + purses) / weights[::-1].cumsum()[::-1]).max())


def _each(pool: Pool) -> np.ndarray:
    """Each person's weight. Money and loads are for one unit of it."""
    return np.ones(1) if pool.weights is None else pool.weights * 1.0


def _open(pool: Pool, slate: list[int]) -> Flags:
    allowed = pool.seatable_with(slate)
    allowed[slate] = False
    return allowed


def _least(values: Floats, allowed: Flags) -> int:
    least = values[allowed].min()
    return int((allowed & (values <= least + _TIE * abs(least))).argmax())


def _seat(pool: Pool, slate: list[int], column: int) -> Round:
    slate.append(column)
    return Round(pool.statements[column], True, pool.n, bits.size_of(pool.approvals[column]))


PAV = Rule(
    pav,
    "Each seat in turn went to the most approved statement, counting people for less the more of the slate "
    "they already approved.",
)
PHRAGMEN = Rule(
    phragmen,
    "Each seat in turn went to the statement whose supporters, sharing its cost, had paid the least.",
    promises=("pjr", "jr"),
)
EQUAL_SHARES = Rule(
    equal_shares,
    "Everyone had an equal share of the seats to spend, and each seat went to the statement that its "
    "supporters could buy most cheaply.",
    promises=("ejr_plus", "jr"),
)
