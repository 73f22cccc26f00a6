"""The organiser's overview, and what its buttons do."""

import sqlite3
from collections import Counter

from starlette.responses import Response

from fairslate.core.errors import FairslateError
from fairslate.server import changes, downloads, history
from fairslate.server.changes import Refused
from fairslate.server.organiser.visit import HOME, Organiser
from fairslate.server.records import count_set_aside, read_answers, read_postings, read_voters
from fairslate.server.web import go_to, whole

_STATUSES = ("open", "paused", "closed")


async def enter(visit: Organiser) -> Response:
    """The token moves into a cookie, so that no other address holds it."""
    response = await show(visit)
    visit.keep_cookie(response, HOME)
    return response


async def show(visit: Organiser, status: int = 200, fault: str | None = None) -> Response:
    live, db = visit.live, visit.live.store.db
    postings, voters = read_postings(db), read_voters(db, live.settings.final)
    answered = voters | read_voters(db, final=False) if live.settings.final else voters
    return visit.page(
        "overview.html",
        status,
        fault=fault,
        was=visit.query.get("was") if visit.query.get("was") in _STATUSES else None,
        people=len(voters),
        votes=sum(postings[id].votes.total for id in live.shown if id in postings),
        has_main_round=any(not p.final for p in postings.values()),
        showing=len(live.shown),
        standing=live.standing,
        fit=live.fit,
        counting=live.behind,
        age=(history.now() - live.fit.outcome.at) // 1000,
        erased_since=live.erased_since,
        set_aside=count_set_aside(db),
        said=Counter(db.execute("SELECT statement, yes FROM endorsements")),
        answers=Counter(choice for (person, _), choice in read_answers(db).items() if person in answered),
    )


async def set_status(visit: Organiser) -> Response:
    if (status := visit.form.get("status", "")) not in _STATUSES:
        raise Refused("stale")

    def change(db: sqlite3.Connection) -> str:
        changes.require_round(db, visit.for_final_round)
        return changes.set_status(db, status)

    return go_to(f"{HOME}?did=status&was={await visit.live.save(change)}")


async def count_again(visit: Organiser) -> Response:
    if visit.live.erased_since:
        await visit.live.save(lambda db: changes.recount(db, "people had erased their data since"))
    return go_to(HOME)


async def set_aside(visit: Organiser) -> Response:
    """The form names the very people that the page showed, since the bloc may have grown."""
    if not (people := [whole(id) for id in visit.form.get("people", "").split()]):
        raise Refused("stale")
    await visit.live.save(lambda db: changes.set_aside(db, people))
    return go_to(f"{HOME}?did=set-aside")


async def bring_back(visit: Organiser) -> Response:
    bloc = visit.number("bloc")
    await visit.live.save(lambda db: changes.bring_back(db, bloc))
    return go_to(f"{HOME}?did=bring-back")


async def start_final_round(visit: Organiser) -> Response:
    """Voting pauses while the slate is chosen, so that the ballot's is the report's."""
    live, was_open = visit.live, visit.live.settings.status == "open"
    if not visit.form.get("sure"):
        raise Refused("Tick the box to confirm that the main round is over.")
    if not live.settings.final:
        if was_open:
            await live.save(lambda db: changes.set_status(db, "paused"))
        try:
            ballot = await live.chores.run(downloads.ballot, live.store.path)
        except FairslateError:
            if was_open:
                await live.save(lambda db: changes.set_status(db, "open"))
            raise
        await live.save(lambda db: changes.start_final_round(db, ballot))
    return go_to(f"{HOME}?did=final-round")
