"""How much a consultation takes, and how fast. docs/serve.md states these."""

import time
from collections import Counter
from collections.abc import Hashable

STATEMENT_CHARACTERS, STATEMENTS_EACH = 400, 10
STATEMENTS, PEOPLE, SEATS = 2000, 100_000, 20
QUESTION_CHARACTERS, DESCRIPTION_CHARACTERS = 300, 2000
QUESTIONS, CHOICES, INVITATIONS = 8, 12, 10_000
FORM_BYTES, ORGANISER_FORM_BYTES = 100_000, 1_000_000
#: A minute's changes by one participant, and a minute's newcomers from one address, such as a hall's.
CHANGES, ARRIVALS = 300, 3000


class PerMinute:
    """Counts events by key, in memory alone, and forgets them all each minute."""

    def __init__(self, most: int) -> None:
        self.most, self._minute = most, 0
        self._counts: Counter[Hashable] = Counter()

    def allows(self, key: Hashable) -> bool:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[key] += 1
        return self._counts[key] <= self.most
