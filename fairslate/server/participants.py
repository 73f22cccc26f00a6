"""The participants' pages."""

import sqlite3
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any, TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fairslate.core.votes import AGREE, DISAGREE, PASS
from fairslate.scenarios.readers.selection import DEFAULT_MIN_VOTES
from fairslate.server import changes, limits
from fairslate.server.changes import Refused
from fairslate.server.live import Offer
from fairslate.server.store import NotSaved
from fairslate.server.web import Endpoint, Visit, go_to

Outcome = TypeVar("Outcome")
_VOTES = {"agree": AGREE, "disagree": DISAGREE, "pass": PASS}
_NOTICES = ("thanks_waiting", "thanks_shown", "already_there", "saved", "erased")


class Visitor(Visit):
    @cached_property
    def _row(self) -> tuple[int, bool]:
        found = self.live.store.db.execute("SELECT id, invited FROM people WHERE key = ?", [self.key])
        return found.fetchone() or (0, False)

    @property
    def person(self) -> int:
        """0 until they have done something."""
        return self._row[0]

    @property
    def admitted(self) -> bool:
        return bool(self._row[1]) or not self.live.settings.invited_only

    @cached_property
    def voted(self) -> dict[int, int]:
        """When they voted on each statement that is showing."""
        return {id: at for id, at in self.own("votes", "statement, at").items() if id in self.live.shown}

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
        status = self.live.settings.status
        return status if status != "open" else None if self.admitted else "invitation_needed"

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
        return "results_private" if self.barred else "vote_more" if self.owed else "too_early"

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        notice = self.request.query_params.get("said")
        shared = {"notice": notice if notice in _NOTICES else None, "barred": self.barred, "fault": None}
        return super().page(template, status, **shared | values)

    async def save(
        self, change: Callable[[sqlite3.Connection, int], Outcome], *, reload: bool = False
    ) -> Outcome:
        """Make a change in their name."""
        address = self.request.client and self.request.client.host
        if not self.person and not self.site.arrivals.allows(hash(address)):
            raise Refused("too_fast", 429)
        return await self.live.save(lambda db: change(db, changes.join(db, self.key)), reload=reload)

    def require_voice(self) -> None:
        if self.barred:
            raise Refused(self.barred, 403)


def _endpoint(handle: Callable[[Visitor], Awaitable[Response]]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        visit = Visitor(request)
        try:
            if request.method == "POST":
                await visit.read_form(limits.FORM_BYTES)
                if not visit.site.changes.allows(visit.key):
                    raise Refused("too_fast", 429)
            response = await handle(visit)
        except Refused as refusal:
            response = visit.page("problem.html", refusal.status, why=refusal.why)
        except NotSaved:
            response = visit.page("problem.html", 507, why="not_saved")
        # A form from another site comes without the cookie, which a new one would then replace.
        if visit.is_new and request.method != "POST":
            visit.keep_cookie(response)
        return response

    return endpoint


async def voting(visit: Visitor) -> Response:
    live, voted = visit.live, visit.voted
    asked = live.settings.questions and not visit.owed and voted and not visit.own("answers", "question, 1")
    return visit.page(
        "vote.html",
        posting=None if visit.barred else live.offer(visit.key, visit.person, voted),
        count=len(voted),
        total=len(live.shown),
        last=max(voted.items(), key=lambda pair: pair[1], default=None),
        results_ready=not visit.kept_from_results and (live.standing or live.fit.verdict),
        questions_waiting=asked,
    )


async def vote(visit: Visitor) -> Response:
    visit.require_voice()
    statement, value = visit.number("statement"), _VOTES.get(visit.form.get("vote", ""))
    if value is None:
        raise Refused("stale")
    if statement in visit.live.shown:
        offer = visit.live.offers.get(visit.key)
        lot = offer.lot if offer and offer.statement == statement else None
        await visit.save(lambda db, person: changes.vote(db, person, statement, value, lot))
    return go_to("/")


async def undo(visit: Visitor) -> Response:
    visit.require_voice()
    statement, at = visit.number("statement"), visit.number("at")
    if visit.voted.get(statement) == at:
        by_lot = visit.own("votes", "statement, by_lot")[statement]
        await visit.save(lambda db, person: changes.undo(db, person, statement, at))
        visit.live.offers[visit.key] = Offer(statement, statement if by_lot else None)
    return go_to("/")


async def writing(visit: Visitor, status: int = 200, fault: str | None = None) -> Response:
    live = visit.live
    theirs = [
        p for p in live.postings.values() if p.author == visit.person and p.final == live.settings.final
    ]
    return visit.page("write.html", status, theirs=theirs, fault=fault, text=visit.form.get("text", ""))


async def write(visit: Visitor) -> Response:
    """Whatever goes wrong, their words come back to them."""
    text, status = (
        visit.form.get("text", ""),
        "waiting" if visit.live.settings.review == "before" else "shown",
    )
    try:
        visit.require_voice()
        new = await visit.save(
            lambda db, who: changes.post(db, text, "participant", status, who), reload=True
        )
    except Refused as refusal:
        return await writing(visit, refusal.status, refusal.why)
    except NotSaved:
        return await writing(visit, 507, "not_saved")
    return go_to(f"/?said={f'thanks_{status}' if new else 'already_there'}")


async def results(visit: Visitor) -> Response:
    live = visit.live
    standing, verdict = live.standing, live.fit.verdict
    why = visit.kept_from_results or (None if standing or verdict else "too_early")
    return visit.page(
        "results.html",
        why=why,
        owed=visit.owed,
        standing=standing,
        verdict=verdict,
        postings=live.shown,
        own=standing and standing.own.get(visit.person),
        unplaced=not visit.owed and bool(visit.voted),
        said=visit.own("endorsements", "statement, yes"),
    )


async def endorse(visit: Visitor) -> Response:
    """This is no vote, so it is taken after voting has closed too."""
    statement, yes = visit.number("statement"), visit.form.get("yes") == "1"
    if visit.kept_from_results or not visit.voted:
        raise Refused("results_private", 403)
    await visit.save(lambda db, person: changes.endorse(db, person, statement, yes))
    return go_to("/results")


async def about(visit: Visitor) -> Response:
    return visit.page("you.html", answers=visit.own("answers", "question, answer"), known=visit.person)


async def answer(visit: Visitor) -> Response:
    visit.require_voice()
    questions = enumerate(visit.live.settings.questions.items())
    answers = {
        asked: given for n, (asked, offered) in questions if (given := visit.form.get(f"q{n}")) in offered
    }
    await visit.save(lambda db, person: changes.answer(db, person, answers))
    return go_to("/?said=saved")


async def erase(visit: Visitor) -> Response:
    if not visit.form.get("sure"):
        raise Refused("stale")
    if visit.person:
        await visit.live.erase(visit.key)
    return go_to("/you?said=erased")


async def invitation(visit: Visitor) -> Response:
    """Opening the link uses nothing up, since mail scanners open links too."""
    return visit.page("invitation.html")


async def accept(visit: Visitor) -> Response:
    await visit.save(lambda db, person: changes.accept(db, person, visit.request.path_params["token"]))
    return go_to("/")


async def not_found(request: Request, error: Exception) -> Response:
    return Visitor(request).page("problem.html", getattr(error, "status_code", 404), why="not_found")


ROUTES = [
    Route(path, _endpoint(handle), methods=[method])
    for method, path, handle in [
        ("GET", "/", voting),
        ("POST", "/vote", vote),
        ("POST", "/undo", undo),
        ("GET", "/write", writing),
        ("POST", "/write", write),
        ("GET", "/results", results),
        ("POST", "/endorse", endorse),
        ("GET", "/you", about),
        ("POST", "/you", answer),
        ("POST", "/erase", erase),
        ("GET", "/invitation/{token}", invitation),
        ("POST", "/invitation/{token}", accept),
    ]
]
