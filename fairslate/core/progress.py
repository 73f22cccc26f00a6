"""Announce long steps. The library is silent unless someone, such as the command line, listens."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send the steps inside this block to `listener`. None silences them."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def heard() -> bool:
    """Whether someone is listening already."""
    return _listener.get() is not None


@contextmanager
def step(description: str, total: int | None = None) -> Iterator[Advance]:
    """Announce a step, and yield a function to call with each amount of `total` done."""
    listener = _listener.get()
    if listener is None:
        yield lambda amount: None
    else:
        with listener(description, total) as advance:
            yield advance


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """The items, as a step that advances with each one."""
    with step(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)
