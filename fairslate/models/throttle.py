"""Slow all of an endpoint's requests down together when it enforces a rate limit."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fairslate.models.request import TryAgain

#: After this many replies for each request in flight, twice as many may be in flight.
_CALM = 16


class RateLimited(TryAgain):
    """The server refused a request because too many have come."""


class Throttle:
    """A gate that every request to one endpoint passes.

    A refusal shuts it for everyone, and it reopens for one request at a time, so that threads do not race
    for the next free slot. `refusals` and `waited` count the pauses since the last reply.
    """

    def __init__(self) -> None:
        self.refusals, self.waited = 0, 0.0
        self._width, self._in_flight, self._replies = math.inf, 0, 0
        self._opens = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, stop: threading.Event) -> Iterator[None]:
        """Wait until a request may go, or until `stop` is set."""
        with self._changed:
            while not stop.is_set() and (self._in_flight >= self._width or time.monotonic() < self._opens):
                self._changed.wait(0.05)
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify()

    def note_reply(self) -> None:
        with self._changed:
            self.refusals, self.waited = 0, 0.0
            self._replies += 1
            if self._replies >= _CALM * self._width:
                self._width, self._replies = 2 * self._width, 0

    def pause(self, seconds: float) -> None:
        """Shut the gate. Requests that were in flight together are refused together, which counts once."""
        with self._changed:
            now = time.monotonic()
            if now >= self._opens:
                self.refusals, self.waited = self.refusals + 1, self.waited + seconds
            self._opens = max(self._opens, now + seconds)
            self._width, self._replies = 1, 0
