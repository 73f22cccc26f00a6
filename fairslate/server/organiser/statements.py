"""The organiser's list of statements: adding, approving, rewording and withdrawing them."""

import sqlite3
from collections import Counter
from urllib.parse import urlencode

from starlette.responses import Response

from fairslate.scenarios.census import is_census
from fairslate.server import changes
from fairslate.server.changes import Refused
from fairslate.server.organiser.visit import HOME, Organiser
from fairslate.server.records import read_postings
from fairslate.server.seeds import check_seeds
from fairslate.server.web import go_to, whole

_A_PAGE = 50
_STATUSES = ("waiting", "shown", "rejected")


async def show(visit: Organiser, status: int = 200, fault: str | None = None) -> Response:
    live, query, everything = visit.live, visit.query, read_postings(visit.live.store.db)
    postings = [p for p in everything.values() if p.final == live.settings.final]
    counts = Counter(posting.status for posting in postings)
    listing = query.get("list")
    if listing not in _STATUSES:
        listing = "waiting" if counts["waiting"] else "shown"
    listed = [posting for posting in postings if posting.status == listing]
    if listing != "waiting":
        listed.reverse()
    pages = max(1, -(-len(listed) // _A_PAGE))
    number = min(max(whole(query.get("page", "1")), 1), pages)
    return visit.page(
        "statements.html",
        status,
        counts=counts,
        listing=listing,
        listed=listed[(number - 1) * _A_PAGE : number * _A_PAGE],
        number=number,
        pages=pages,
        is_census=is_census,
        drafts=live.drafter is not None,
        can_draft=live.fit.unspoken is not None,
        fault=fault,
        text=visit.form.get("text", ""),
        count=whole(query.get("count", "0")),
        changed=[everything[id] for id in map(whole, query.get("ids", "").split()) if id in everything],
        was=query.get("was") if query.get("was") in _STATUSES else None,
    )


def _go_to_list(**query: object) -> Response:
    return go_to(f"{HOME}/statements?{urlencode(query)}")


async def seed(visit: Organiser) -> Response:
    texts = check_seeds(visit.form.get("text", "").splitlines(), "your list")

    def change(db: sqlite3.Connection) -> int:
        changes.require_round(db, visit.for_final_round)
        return changes.seed(db, texts)

    return _go_to_list(list="shown", did="add", count=await visit.live.save(change))


async def moderate(visit: Organiser) -> Response:
    """The button's name is the new status, and its value the ids. `was` is the status on the page."""
    form = visit.form
    status, was = next((each for each in _STATUSES if each in form), None), form.get("was", "")
    if status is None or was not in _STATUSES:
        raise Refused("stale")
    ids = [whole(id) for id in form[status].split()]
    await visit.live.save(lambda db: changes.moderate(db, ids, was, status))
    place = {"list": form.get("list", was), "page": whole(form.get("page", "1"))}
    return _go_to_list(**place, did=status, was=was, ids=form[status])


async def show_wording(visit: Organiser, status: int = 200, fault: str | None = None) -> Response:
    posting = read_postings(visit.live.store.db).get(whole(visit.query.get("id", "0")))
    return visit.page("reword.html", status, fault=fault, posting=posting, text=visit.form.get("text"))


async def reword(visit: Organiser) -> Response:
    id, was, text = whole(visit.query.get("id", "")), visit.form.get("was", ""), visit.form.get("text", "")
    await visit.live.save(lambda db: changes.reword(db, id, was, text))
    return _go_to_list(list="shown", did="reword", ids=id)


async def withdraw(visit: Organiser) -> Response:
    id = visit.number("statement")
    if "keep" in visit.form:
        await visit.live.save(lambda db: changes.decline_withdrawal(db, id))
        return _go_to_list(did="keep")
    if not visit.form.get("sure"):
        raise Refused("Tick the box to confirm that the words are to be deleted for good.")
    await visit.live.erase(lambda db: changes.withdraw(db, id))
    return _go_to_list(did="withdraw")


async def draft(visit: Organiser) -> Response:
    return _go_to_list(list="waiting", did="draft", count=await visit.live.draft())
