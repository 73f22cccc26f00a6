"""The participants' pages."""

import re
import sqlite3
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fairslate.core.text import one_line
from fairslate.core.votes import AGREE, DISAGREE, PASS
from fairslate.scenarios.readers.selection import DEFAULT_MIN_VOTES
from fairslate.server import acts, limits
from fairslate.server.changes import Refused, key_of
from fairslate.server.live import Offer
from fairslate.server.standing import Standing
from fairslate.server.store import NotSaved
from fairslate.server.web import Endpoint, Visit, go_to

Outcome = TypeVar("Outcome")
_VOTES = {"agree": AGREE, "disagree": DISAGREE, "pass": PASS}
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
        return await self.live.save(lambda db: change(db, acts.join(db, self.key)), reload=reload)

    def require_invitation(self) -> None:
        if self.live.settings.invited_only and not self.invited:
            raise Refused("invitation_needed", 403)


async def problem(visit: Visitor, status: int, fault: str) -> Response:
    return visit.page("problem.html", status, why=fault)


def _endpoint(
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


async def voting(visit: Visitor, status: int = 200, fault: str | None = None) -> Response:
    live, voted = visit.live, visit.voted
    asked = live.settings.questions and not visit.owed and voted and not visit.own("answers", "question, 1")
    return visit.page(
        "vote.html",
        status,
        fault=fault,
        posting=None if visit.barred else live.offer(visit.key, visit.person, voted),
        count=len(voted),
        shown=live.shown,
        last=max(voted.values(), default=None),
        results_ready=not visit.kept_from_results and (live.standing or live.fit.outcome.ruling),
        questions_waiting=asked,
    )


async def vote(visit: Visitor) -> Response:
    visit.require_invitation()
    statement, value = visit.number("statement"), _VOTES.get(visit.form.get("vote", ""))
    if value is None:
        raise Refused("stale")
    offer = visit.live.offers.get(visit.key)
    lot = offer.lot if offer and offer.statement == statement else None
    await visit.save(lambda db, person: acts.vote(db, person, statement, value, lot))
    return go_to("/")


async def undo(visit: Visitor) -> Response:
    visit.require_invitation()
    statement, at = visit.number("statement"), visit.number("at")
    cast = visit.voted.get(statement)
    await visit.save(lambda db, person: acts.undo(db, person, statement, at))
    if cast:
        visit.live.offers[visit.key] = Offer(statement, statement if cast.by_lot else None)
    return go_to("/?said=undone")


async def writing(visit: Visitor, status: int = 200, fault: str | None = None) -> Response:
    theirs = [posting for posting in visit.live.postings.values() if posting.author == visit.person]
    text = visit.form.get("text", "")
    return visit.page("write.html", status, theirs=theirs, fault=fault, text=text, length=len(one_line(text)))


async def write(visit: Visitor) -> Response:
    visit.require_invitation()
    text, final = visit.form.get("text", ""), visit.for_final_round
    said = await visit.save(lambda db, person: acts.write(db, person, text, final), reload=True)
    return go_to(f"/?said={said}")


async def ask_to_withdraw(visit: Visitor) -> Response:
    statement = visit.number("statement")
    await visit.save(lambda db, person: acts.ask_to_withdraw(db, person, statement), reload=True)
    return go_to("/write?said=asked_to_withdraw")


async def results(visit: Visitor) -> Response:
    live = visit.live
    standing, ruling = live.standing, live.fit.outcome.ruling
    waiting = "counting" if live.behind else "too_early"
    own, place = _find_own(visit, standing) if standing else (None, None)
    return visit.page(
        "results.html",
        why=visit.kept_from_results or (None if standing or ruling else waiting),
        owed=visit.owed,
        standing=standing,
        ruling=ruling,
        fit=live.fit,
        erased_since=live.erased_since,
        own=own,
        place="you_are_set_aside" if visit.set_aside else place,
        said=visit.own("endorsements", "statement, yes"),
    )


def _find_own(visit: Visitor, standing: Standing) -> tuple[int | None, str | None]:
    """The statement that stands for them, if any, and the phrase that says how that is known.

    They may have voted since the last count, and a real vote outranks it.
    """
    fit, voted = visit.live.fit, visit.voted
    not_yet = "not_placed" if voted and not visit.owed and not fit.closed else None
    if visit.person not in fit.own:
        return None, not_yet
    if (own := fit.own[visit.person]) is None:
        agreed = any(voted[s.statement].value == AGREE for s in standing.seats if s.statement in voted)
        return None, not_yet if agreed else "nothing_stands"
    if own not in voted:
        return own, "predicted_for_you"
    return (own, "stands_for_you") if voted[own].value == AGREE else (None, not_yet)


async def endorse(visit: Visitor) -> Response:
    """This is no vote, so it is taken after voting has closed too."""
    statement, yes = visit.number("statement"), visit.form.get("yes") == "1"
    if visit.kept_from_results or not visit.voted:
        raise Refused("results_private", 403)
    await visit.save(lambda db, person: acts.endorse(db, person, statement, yes))
    return go_to("/results")


def _read_choices(visit: Visitor) -> dict[int, int | None]:
    """The id of the choice, or None, for each question that was on the form."""
    fields = (re.fullmatch("question-([0-9]{1,9})", name) for name in visit.form)
    return {
        int(field[1]): visit.number(field[0]) if visit.form[field[0]] else None for field in fields if field
    }


async def about(visit: Visitor, status: int = 200, fault: str | None = None) -> Response:
    answers = {
        f"question-{id}": str(choice) for id, choice in visit.own("answers", "question, choice").items()
    }
    wrote = any(posting.author == visit.person for posting in visit.live.postings.values())
    return visit.page(
        "you.html",
        status,
        fault=fault,
        answers=answers | dict(visit.form),
        known=wrote or answers or visit.own("votes", "statement, 1"),
        wrote=wrote,
        invited=visit.invited,
    )


async def answer(visit: Visitor) -> Response:
    visit.require_invitation()
    if not (choices := _read_choices(visit)):
        raise Refused("questions_changed", 409)
    await visit.save(lambda db, person: acts.answer(db, person, choices))
    return go_to("/?said=saved")


async def erase(visit: Visitor) -> Response:
    if not visit.form.get("sure"):
        raise Refused("stale")
    if visit.person:
        await visit.live.erase(lambda db: acts.erase(db, visit.key, bool(visit.form.get("withdraw"))))
        visit.live.offers.pop(visit.key, None)
    return go_to("/you?said=erased")


async def invitation(visit: Visitor) -> Response:
    """Opening the link uses nothing up, since mail scanners open links too."""
    if visit.invited:
        return go_to("/")
    key = key_of(visit.request.path_params["token"])
    if not visit.live.store.db.execute(
        "SELECT 1 FROM invitations WHERE key = ? AND NOT used", [key]
    ).fetchone():
        raise Refused("invitation_used", 403)
    return visit.page("invitation.html")


async def accept(visit: Visitor) -> Response:
    await visit.save(lambda db, person: acts.accept(db, person, visit.request.path_params["token"]))
    return go_to("/")


async def not_found(request: Request, error: Exception) -> Response:
    return Visitor(request).page("problem.html", getattr(error, "status_code", 404), why="not_found")


ROUTES = [
    Route(path, _endpoint(handle, refuse), methods=[method])
    for method, path, handle, refuse in [
        ("GET", "/", voting, problem),
        ("POST", "/vote", vote, voting),
        ("POST", "/undo", undo, voting),
        ("GET", "/write", writing, problem),
        ("POST", "/write", write, writing),
        ("POST", "/withdraw", ask_to_withdraw, problem),
        ("GET", "/results", results, problem),
        ("POST", "/endorse", endorse, problem),
        ("GET", "/you", about, problem),
        ("POST", "/you", answer, about),
        ("POST", "/erase", erase, about),
        ("GET", "/invitation/{token}", invitation, problem),
        ("POST", "/invitation/{token}", accept, problem),
    ]
]
