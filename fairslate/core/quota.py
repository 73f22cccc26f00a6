"""Who is owed what. Processes and audits ask here whether a group has earned a seat."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Quota:
    """People who weigh `total` together share a `budget`, and each statement has a cost.

    Where everyone weighs 1 and every statement costs 1, these are n and k. Nothing is divided before it
    is compared, so whole numbers compare exactly: in floats, 11 * (25 / 11) > 25.

    >>> Quota(25, 11).owes(25, cost=11), Quota(25, 11).needed()
    (True, 3)
    """

    total: float
    budget: int

    def owes(self, weight: Any, cost: Any = 1) -> Any:
        """Whether a group of this weight, or each of an array of them, is owed statements of this cost."""
        return weight * self.budget >= cost * self.total

    def exceeded_by(self, weight: float, cost: int = 1) -> bool:
        """Whether a group weighs more than it needs to."""
        return weight * self.budget > cost * self.total

    def needed(self, cost: int = 1) -> int:
        """The least whole weight that is owed this cost."""
        return int(-(-cost * self.total // self.budget))

    def share(self, weight: float) -> float:
        """The part of the budget that a group is owed. With k seats, 1 is one seat."""
        return weight * self.budget / self.total
