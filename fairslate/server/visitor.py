"""A request from a participant: who they are, what they may do and see, and how a refusal reaches them."""

import re
import sqlite3
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from starlette.requests import Request
from starlette.responses import Response

from fairslate.scenarios.readers.selection import DEFAULT_MIN_VOTES
from fairslate.server import acts, history, limits
from fairslate.server.changes import Refused
from fairslate.server.store import NotSaved
from fairslate.server.web import Endpoint, Visit, go_to

Saved = TypeVar("Saved")
_NOTICES = (
    "thanks_waiting",
    "thanks_shown",
    "already_there",
    "saved",
    "erased",
    "undone",
    "asked_to_withdraw",
)


class Vote(NamedTuple):
    at: int
    statement: int
    value: int
    by_lot: bool


class Visitor(Visit):
    @cached_property
    def _row(self) -> tuple[int, bool, int]:
        found = self.live.store.db.execute("SELECT id, invited, aside FROM people WHERE key = ?", [self.key])
        return found.fetchone() or (0, False, 0)

    @property
    def person(self) -> int:
        """0 until they have done something."""
        return self._row[0]

    @property
    def invited(self) -> bool:
        return bool(self._row[1])

    @property
    def set_aside(self) -> bool:
        return bool(self._row[2])

    @cached_property
    def voted(self) -> dict[int, Vote]:
        """Their vote on each statement that is showing."""
        rows = self.live.store.db.execute(
            "SELECT at, statement, value, by_lot FROM votes WHERE person = ?", [self.person]
        )
        return {row[1]: Vote(*row) for row in rows if row[1] in self.live.shown}

    def own(self, table: str, pair: str) -> dict[Any, Any]:
        return dict(self.live.store.db.execute(f"SELECT {pair} FROM {table} WHERE person = ?", [self.person]))

    @property
    def owed(self) -> int:
        """The votes still to cast before the results. In a final round, that is the whole ballot."""
        shown = self.live.shown
        if self.live.settings.final:
            return sum(id not in self.voted for id, posting in shown.items() if posting.ballot_id)
        return max(0, min(DEFAULT_MIN_VOTES, len(shown)) - len(self.voted))

    @property
    def barred(self) -> str | None:
        """The phrase that says why they cannot vote or write just now."""
        settings = self.live.settings
        if settings.status != "open":
            return settings.status
        return "invitation_needed" if settings.invited_only and not self.invited else None

    @property
    def kept_from_results(self) -> str | None:
        settings = self.live.settings
        if settings.results == "private":
            return "results_private"
        if not self.owed and self.voted:
            return None
        # Knowing which statements are the slate's would sway a final vote.
        if settings.final and not self.barred:
            return "vote_more"
        if settings.results == "public":
            return None
        if self.barred:
            return "results_for_whole_ballot" if settings.final else "results_for_voters"
        return "vote_more" if self.owed else "too_early"

    @property
    def notice(self) -> str | None:
        """What `tell` said was just done, unless they have voted since and then gone back to its page."""
        said = re.fullmatch(r"(\w+)-([0-9]{1,15})", self.request.query_params.get("said", ""))
        if said and said[1] in _NOTICES and all(vote.at <= int(said[2]) for vote in self.voted.values()):
            return said[1]
        return None

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        shared = {"notice": self.notice, "barred": self.barred, "fault": None}
        return super().page(template, status, **shared | values)

    async def save(
        self, change: Callable[[sqlite3.Connection, int], Saved], *, reload: bool = False
    ) -> Saved:
        """Make a change in their name."""
        address = self.request.client and self.request.client.host
        if not self.person and not self.site.arrivals.allows(hash(address)):
            raise Refused("too_fast", 429)
        return await self.live.save(lambda db: change(db, acts.join(db, self.key)), reload=reload)

    def require_invitation(self) -> None:
        if self.live.settings.invited_only and not self.invited:
            raise Refused("invitation_needed", 403)


def tell(path: str, notice: str) -> Response:
    """Go to a page, which says with this phrase what was just done."""
    return go_to(f"{path}?said={notice}-{history.now()}")


async def problem(visit: Visitor, status: int, fault: str) -> Response:
    return visit.page("problem.html", status, why=fault)


def guard(
    handle: Callable[[Visitor], Awaitable[Response]],
    refuse: Callable[[Visitor, int, str], Awaitable[Response]],
) -> Endpoint:
    """`refuse` gives the page that says why a form was not taken, with whatever was typed in it."""

    async def endpoint(request: Request) -> Response:
        visit = Visitor(request)
        try:
            if request.method == "POST":
                await visit.read_form(limits.FORM_BYTES)
                if not visit.site.changes.allows(visit.key):
                    raise Refused("too_fast", 429)
            response = await handle(visit)
        except Refused as refusal:
            response = await refuse(visit, refusal.status, refusal.why)
        except NotSaved:
            response = await refuse(visit, 507, "not_saved")
        # A form from another site comes without the cookie, which a new one would then replace.
        if visit.is_new and (
            request.method != "POST" or request.headers.get("sec-fetch-site") == "same-origin"
        ):
            visit.keep_cookie(response)
        return response

    return endpoint
