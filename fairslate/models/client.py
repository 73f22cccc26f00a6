"""One client for every model: cache first, then bounded, budgeted and retried requests."""

from __future__ import annotations

import random
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from fairslate.core.errors import ModelError
from fairslate.core.progress import step
from fairslate.models.answers import read_reply
from fairslate.models.budget import Exchange, Ledger
from fairslate.models.cache import Cache, call_key
from fairslate.models.request import Backend, Completion, Reply, Request, TryAgain
from fairslate.models.throttle import RateLimited, Throttle

ATTEMPTS = 3
"""Times a question is put before its answer counts as missing."""
LONGEST_WAIT = 300.0
#: In first backoffs of half a second: a rate limit's window of a minute and a bit, and one pause in it.
_WINDOW, _LONGEST_PAUSE = 140, 20
MOST_MISSING = 0.2
#: So many requests are tried, one by one, before a batch larger than the second number.
CHECKS, _CHECKED_FROM = 4, 24
_FIXES = {
    "empty": "Its replies are empty: check that it is a chat model, and the server's chat template.",
    "refused": "It refuses this material. Use another model, or loosen the provider's content filter.",
    "cut off": "It thinks for longer than its token cap. Use a model that reasons less.",
    "unreadable": "It does not answer in the form asked for. Use a more capable model, or [[--judge local]].",
    "too long": "Its context is too short. Raise it on the server, or lower [[--context]].",
}


class Client:
    """Asks one model. `connect` builds it from the user's settings."""

    def __init__(
        self,
        backend: Backend,
        cache: Cache | None = None,
        ledger: Ledger | None = None,
        *,
        concurrency: int = 8,
        retries: int = 5,
        backoff: float = 0.5,
    ) -> None:
        self.backend = backend
        self.cache = cache or Cache(None)
        self.ledger = ledger or Ledger()
        self.concurrency = 1 if backend.in_process else concurrency
        self.retries = retries
        self.backoff = backoff
        #: Whether the run can do without its answers, so that they are not checked.
        self.optional = False
        self._throttle = getattr(backend, "throttle", None) or Throttle()
        self._reached = False
        self._answered = 0
        self._missing: list[tuple[Request, str]] = []

    @property
    def name(self) -> str:
        return self.backend.name

    def ask(self, request: Request, accept: Callable[[Reply], bool] | None = None) -> Reply:
        return self.ask_many([request], accept)[0]

    def ask_many(
        self, requests: Sequence[Request], accept: Callable[[Reply], bool] | None = None, *, label: str = ""
    ) -> list[Reply]:
        """One reply a request, in order. An unusable answer is asked for again, and then is `missing`.

        `accept` is the caller's own test of an answer. Raises ModelError when the model cannot be reached
        or the budget runs out; whatever finished before that is cached.
        """
        if len(requests) > _CHECKED_FROM and not (self._answered or self.backend.in_process or self.optional):
            self.check(requests[:: len(requests) // CHECKS][:CHECKS])
        replies = self._replies(requests, accept, label)
        self._count(requests, replies)
        return replies

    def check(self, requests: Sequence[Request]) -> None:
        """Before the spending: stop unless one of these gets a reply of the right form, wise or not."""
        causes: Counter[str] = Counter()
        for request in requests:
            (reply,) = self._replies([request], None, f"Checking {self.name}")
            if not reply.missing:
                return
            causes[reply.missing] += 1
        self._forget(requests)
        cause = causes.most_common(1)[0][0]
        raise ModelError(
            f"{self.name} gave no usable answer to the first {len(requests)} questions ({cause}), so the run "
            f"stopped before spending more. {_FIXES[cause]}"
        )

    def _replies(
        self, requests: Sequence[Request], accept: Callable[[Reply], bool] | None, label: str
    ) -> list[Reply]:
        asked = list(requests)
        replies = [Reply(missing="empty")] * len(asked)
        waiting = list(range(len(asked)))
        for attempt in range(ATTEMPTS):
            completions = self._complete([asked[i] for i in waiting], attempt, label or f"Asking {self.name}")
            for i, (completion, cached) in zip(waiting, completions, strict=True):
                reply = read_reply(asked[i], completion)
                if accept and not reply.missing and not accept(reply):
                    reply = replace(reply, missing="cut off" if reply.cut_off else "unreadable")
                replies[i] = reply
                self.ledger.exchanges.append(Exchange(self.name, asked[i], completion, reply, cached))
            waiting = [i for i in waiting if self._worth_repeating(replies[i])]
            for i in waiting:
                if replies[i].cut_off:
                    asked[i] = self._roomier(asked[i])
        return replies

    def require_answers(self, most_missing: float = MOST_MISSING, least: int = 10) -> None:
        """Stop once over `most_missing` of all answers so far, out of `least` or more, are missing."""
        total = self._answered + len(self._missing)
        if total < least or len(self._missing) <= most_missing * total:
            return
        self._forget([request for request, _ in self._missing])
        causes = Counter(cause for _, cause in self._missing)
        advice = (
            "Use a model with a longer context" if "too long" in causes else "Check the model, or try another"
        )
        raise ModelError(
            f"{self.name} gave no usable answer to {len(self._missing):,} of {total:,} questions "
            f"({', '.join(f'{count:,} {cause}' for cause, count in causes.most_common())}), "
            f"so a result would not be sound. {advice}."
        )

    def _forget(self, requests: Sequence[Request]) -> None:
        """The cause may be gone by the next run, which should then ask again."""
        for request in requests:
            forms = [request, self._roomier(request), self._roomier(self._roomier(request))]
            self.cache.forget(call_key(self.backend.identity, f, n) for f in forms for n in range(ATTEMPTS))

    def _roomier(self, request: Request) -> Request:
        # A hosted reasoning model spends hundreds of tokens before the first word of its answer.
        least = 0 if self.backend.in_process else 1024
        return replace(request, max_tokens=max(request.max_tokens * 3, least))

    def _worth_repeating(self, reply: Reply) -> bool:
        if reply.missing in (None, "too long"):
            return False
        # A model in this process answers the same request in the same way.
        return reply.cut_off or not self.backend.in_process

    def _count(self, requests: Sequence[Request], replies: Sequence[Reply]) -> None:
        missing = [
            (request, str(r.missing)) for request, r in zip(requests, replies, strict=True) if r.missing
        ]
        self._missing += missing
        self._answered += len(replies) - len(missing)
        from_text = sum(reply.choice is not None and reply.probabilities is None for reply in replies)
        self.ledger.add(missing_answers=len(missing), read_from_text=from_text)

    def _complete(self, requests: list[Request], attempt: int, label: str) -> list[tuple[Completion, bool]]:
        keys = [call_key(self.backend.identity, request, attempt) for request in requests]
        known = {key: completion for key in keys if (completion := self.cache.get(key))}
        new = {key: request for key, request in zip(keys, requests, strict=True) if key not in known}
        self.ledger.add(cached_calls=len(keys) - len(new))
        if new:
            known |= self._send_all(new, label)
        return [(known[key], new.pop(key, None) is None) for key in keys]

    def _send_all(self, new: dict[str, Request], label: str) -> dict[str, Completion]:
        calls = list(new.items())
        batches = [dict(calls[i] for i in batch) for batch in self.backend.batches(list(new.values()))]
        done: dict[str, Completion] = {}
        stop = threading.Event()
        with step(label, len(calls)) as advance:
            # The first request goes alone, so a wrong key or a refused parameter costs one call, not eight.
            while batches and (self.concurrency == 1 or not self._reached):
                done |= self._send(batch := batches.pop(0), stop)
                advance(len(batch))
            with ThreadPoolExecutor(self.concurrency) as pool:
                futures = [pool.submit(self._send, batch, stop) for batch in batches]
                try:
                    for future in as_completed(futures):
                        done |= future.result()
                        advance(len(future.result()))
                finally:
                    stop.set()
        return done

    def _send(self, batch: dict[str, Request], stop: threading.Event) -> dict[str, Completion]:
        done: dict[str, Completion] = {}
        failures = 0
        try:
            while len(done) < len(batch) and not stop.is_set():
                try:
                    with self._throttle.turn(stop):
                        if not stop.is_set():
                            done |= self._send_once({key: r for key, r in batch.items() if key not in done})
                except RateLimited:
                    continue
                except TryAgain as failure:
                    if not failure.mended:
                        failures += 1
                        stop.wait(self._pause(failure, failures))
        except BaseException:
            stop.set()
            raise
        return done

    def _send_once(self, batch: dict[str, Request]) -> dict[str, Completion]:
        least = getattr(self.backend, "least_tokens", 0)
        requests = [
            replace(each, max_tokens=least) if least > each.max_tokens else each for each in batch.values()
        ]
        requests = requests[: self.ledger.reserve(requests)]
        completions: list[Completion] = []
        billed = False
        try:
            completions = self.backend.complete(requests)
        except RateLimited as refusal:
            self._slow_down(refusal)
            raise
        except TryAgain as failure:
            billed = failure.billed
            raise
        finally:
            self.ledger.settle(requests, completions, billed)
        self._reached = True
        self._throttle.note_reply()
        done = dict(zip(batch, completions, strict=False))
        self.cache.put(done.items())
        return done

    def _slow_down(self, refusal: RateLimited) -> None:
        """A rate limit ends the run only once it has refused everything for a whole window."""
        refusals = self._throttle.refusals + 1
        if not self.retries or (refusals > self.retries and self._throttle.waited >= _WINDOW * self.backoff):
            raise ModelError(
                f"{self.name} is limiting the rate, and refused {refusals} tries running: {refusal} "
                "Run again later: the calls that finished are cached."
            ) from None
        patient = self.backoff * min(2 ** (refusals - 1), _LONGEST_PAUSE)
        asked = patient if refusal.wait is None else self._pause(refusal, 0)
        self._throttle.pause(asked if refusals <= self.retries else max(asked, patient))

    def _pause(self, failure: TryAgain, failures: int) -> float:
        if failures > self.retries:
            raise ModelError(f"{self.name} failed {failures} times running: {failure}") from None
        if failure.wait is None:
            return self.backoff * 2 ** (failures - 1) * random.uniform(0.75, 1.25)
        if failure.wait > LONGEST_WAIT:
            raise ModelError(
                f"{self.name} asks for a pause of {failure.wait:,.0f} s: {failure} Run again after that."
            ) from None
        return failure.wait
