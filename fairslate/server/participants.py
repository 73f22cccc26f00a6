"""The participants' pages."""

import re

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fairslate.core.text import one_line
from fairslate.core.votes import AGREE, DISAGREE, PASS
from fairslate.server import acts
from fairslate.server.changes import Refused, key_of
from fairslate.server.live import Offer
from fairslate.server.standing import Standing
from fairslate.server.visitor import Visitor, guard, problem, tell
from fairslate.server.web import go_to

_VOTES = {"agree": AGREE, "disagree": DISAGREE, "pass": PASS}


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
    return tell("/", "undone")


async def writing(visit: Visitor, status: int = 200, fault: str | None = None) -> Response:
    theirs = [posting for posting in visit.live.postings.values() if posting.author == visit.person]
    text = visit.form.get("text", "")
    return visit.page("write.html", status, theirs=theirs, fault=fault, text=text, length=len(one_line(text)))


async def write(visit: Visitor) -> Response:
    visit.require_invitation()
    text, final = visit.form.get("text", ""), visit.for_final_round
    said = await visit.save(lambda db, person: acts.write(db, person, text, final), reload=True)
    return tell("/", said)


async def ask_to_withdraw(visit: Visitor) -> Response:
    statement = visit.number("statement")
    await visit.save(lambda db, person: acts.ask_to_withdraw(db, person, statement), reload=True)
    return tell("/write", "asked_to_withdraw")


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
    return tell("/", "saved")


async def erase(visit: Visitor) -> Response:
    if not visit.form.get("sure"):
        raise Refused("stale")
    if visit.person:
        await visit.live.erase(lambda db: acts.erase(db, visit.key, bool(visit.form.get("withdraw"))))
        visit.live.offers.pop(visit.key, None)
    return tell("/you", "erased")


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
    Route(path, guard(handle, refuse), methods=[method])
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
