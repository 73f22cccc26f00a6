"""A consultation as it runs: the store, the latest fit, and the background work that renews it."""

import asyncio
import logging
import random
import sqlite3
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from fairslate.core.errors import FairslateError
from fairslate.server import changes
from fairslate.server.closing import read_closing, read_placements, store_closing
from fairslate.server.drafting import Drafter
from fairslate.server.phrases import Phrases
from fairslate.server.records import Posting, read_postings, read_settings
from fairslate.server.refit import Fit, refit
from fairslate.server.standing import Standing
from fairslate.server.store import NotSaved, Store
from fairslate.server.worker import Worker

Saved = TypeVar("Saved")
_log = logging.getLogger("fairslate")
#: Seconds between refits, at the least, and before the same problem is told again.
_REST, _REPEAT = 1.0, 60.0
#: Unasked, the model drafts again only once the people placed have grown by this factor.
_GROWTH, _FEWEST_PLACED = 1.5, 20
#: So that a late statement can catch up, this share of the votes goes to those with too few to compete.
_TRIAL_SHARE = 0.3
_MOST_REMEMBERED = 200_000


@dataclass(frozen=True)
class Offer:
    """What someone is being shown. `lot` is what was drawn at random, which they may have voted on before."""

    statement: int
    lot: int | None = None


class Live:
    def __init__(self, store: Store, phrases: Phrases, drafter: Drafter | None) -> None:
        self.store, self.phrases = store, phrases
        self.drafter = drafter
        self.fit = Fit(edition=-1)
        #: What last went wrong in the background, by task.
        self.problems: dict[str, str] = {}
        self.offers: dict[bytes, Offer] = {}
        self.chores, self._fitter = Worker(), Worker()
        self.rng = random.Random()
        self._changed, self._fitting, self._drafting = asyncio.Event(), False, asyncio.Lock()
        self._drafted_for = _FEWEST_PLACED / _GROWTH
        self._told: dict[str, float] = {}
        self._erased = True
        self._changed.set()
        self._reload()

    def _reload(self) -> None:
        db = self.store.db
        self.settings, self.postings = read_settings(db), read_postings(db)
        if self.fit.edition != self.settings.edition:
            self.fit = Fit(self.settings.edition)
        if not self.fit.closed and (kept := read_closing(db)):
            self.fit = Fit(self.settings.edition, kept, read_placements(db), closed=True)
        #: The statements that can be voted on now.
        self.shown = {
            id: p for id, p in self.postings.items() if p.final == self.settings.final and p.status == "shown"
        }

    async def save(self, change: Callable[[sqlite3.Connection], Saved], *, reload: bool = True) -> Saved:
        """Votes leave the settings and statements as they are, and need no `reload`."""
        try:
            outcome = await self.store.write(change)
        except NotSaved as error:
            self._tell("saving", error.with_flags)
            raise
        self.problems.pop("saving", None)
        if reload:
            self._reload()
        self._changed.set()
        return outcome

    async def erase(self, change: Callable[[sqlite3.Connection], object]) -> None:
        """Make a change that deletes something, and leave no trace of that on the disk."""
        await self.save(change)
        self._erased = not self.store.scrub()

    @property
    def standing(self) -> Standing | None:
        """None also while a slate that is not closed holds a statement which has since been rejected."""
        standing = self.fit.outcome.standing
        whole = standing and (self.fit.closed or all(seat.statement in self.shown for seat in standing.seats))
        return standing if whole else None

    @property
    def behind(self) -> bool:
        """Whether a count is under way or due."""
        return not self.fit.closed and (self._fitting or self._changed.is_set())

    @property
    def erased_since(self) -> int:
        """The people who have erased their data since a closed result was counted."""
        return self.settings.erasures - self.fit.outcome.erasures if self.fit.closed else 0

    def offer(self, key: bytes, person: int, voted: Collection[int]) -> Posting | None:
        """The statement to show. It stays the same until they vote on it."""
        offer = self.offers.get(key)
        if offer is None or offer.statement in voted or offer.statement not in self.shown:
            if (offer := self._next(person, voted)) is None:
                return None
            if len(self.offers) >= _MOST_REMEMBERED:
                self.offers.clear()
            self.offers[key] = offer
        return self.shown[offer.statement]

    def _next(self, person: int, voted: Collection[int]) -> Offer | None:
        unseen = self.shown.keys() - voted
        if not unseen:
            return None
        if self.settings.final:
            return Offer(self.rng.choice([id for id in unseen if self.shown[id].ballot_id] or [*unseen]))
        audiences = self.fit.audiences
        if meant_for_them := [id for id in audiences if id in unseen and person in audiences[id]]:
            return Offer(meant_for_them[0])
        on_trial = [id for id in self.fit.on_trial if id in unseen and id not in audiences]
        if on_trial and len(self.fit.on_trial) < len(self.shown) and self.rng.random() < _TRIAL_SHARE:
            return Offer(self.rng.choice(on_trial))
        lot = self.rng.choice([*self.shown])
        return Offer(lot if lot in unseen else self.rng.choice([*unseen]), lot)

    async def keep_fitting(self) -> None:
        """Refit whenever something has changed, resting in between for as long as the last refit took."""
        async with asyncio.TaskGroup() as drafting:
            while True:
                await self._changed.wait()
                started, self._fitting = time.monotonic(), True
                try:
                    await self.count()
                    self.problems.pop("counting", None)
                except Exception as error:
                    self._tell("counting", f"The slate could not be renewed, but voting goes on. {error}")
                self._fitting = False
                self._erased = self._erased and not self.store.scrub()
                if self._wants_drafts():
                    drafting.create_task(self.draft())
                await asyncio.sleep(_REST if self.settings.status != "open" else _rest(started))

    async def count(self) -> None:
        """A closed result is shown only once it is stored, and is not counted again."""
        self._changed.clear()
        if self.fit.closed:
            return
        fit = await self._fitter.run(refit, self.store.path, self.phrases.language)
        if fit.closed:
            await self.save(
                lambda db: store_closing(db, fit.edition, fit.outcome, fit.own, fit.report, fit.verdict)
            )
        elif fit.edition == self.settings.edition:
            self.fit = fit

    def _wants_drafts(self) -> bool:
        waiting = any(p.origin == "generated" and p.status == "waiting" for p in self.postings.values())
        grown = len(self.fit.own) >= _GROWTH * self._drafted_for
        return bool(self.drafter and self.fit.unspoken and grown and not waiting)

    async def draft(self) -> int:
        """Ask the model for drafts, which wait for approval, and count the new ones."""
        unspoken, standing = self.fit.unspoken, self.standing
        if not (self.drafter and unspoken and standing) or self._drafting.locked():
            return 0
        self._drafted_for = len(self.fit.own)
        taken = [seat.text for seat in standing.seats]
        taken += [p.text for p in self.postings.values() if p.origin == "generated"][-20:]
        async with self._drafting:
            try:
                texts = await asyncio.to_thread(self.drafter, unspoken, taken)
                self.problems.pop("drafting", None)
                if self.settings.final:
                    return 0
                return await self.save(
                    lambda db: sum(changes.post(db, t, "generated", "waiting")[1] for t in texts)
                )
            except Exception as error:
                cause = error.with_flags if isinstance(error, FairslateError) else error
                self._tell("drafting", f"No statements could be drafted: {cause}")
                return 0

    def _tell(self, task: str, problem: str) -> None:
        self.problems[task] = problem
        if time.monotonic() - self._told.get(task, -_REPEAT) >= _REPEAT:
            self._told[task] = time.monotonic()
            _log.warning(problem)

    def stop(self) -> None:
        self._fitter.stop()
        self.chores.stop()
        self.store.scrub()


def _rest(started: float) -> float:
    return min(max(_REST, time.monotonic() - started), 5.0)
