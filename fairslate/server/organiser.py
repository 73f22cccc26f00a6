"""The organiser's pages. Each is behind the token."""

import io
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

import segno
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fairslate.core.errors import FairslateError
from fairslate.core.text import counted, one_line
from fairslate.report.page import render
from fairslate.scenarios.census import is_census
from fairslate.server import changes, downloads, limits
from fairslate.server.changes import Refused
from fairslate.server.records import read_postings
from fairslate.server.seeds import check_seeds
from fairslate.server.settings_form import questions_text, settings_from
from fairslate.server.store import NAME, NotSaved
from fairslate.server.web import HEADERS, Endpoint, Visit, go_to, same, whole

HOME = "/organiser"
_A_PAGE = 50
_STATUSES = ("waiting", "shown", "rejected")
_NOTICES = {
    "saved": "The settings are saved.",
    "added": "Added {}.",
    "drafted": "The model drafted {}.",
}


class Organiser(Visit):
    def __init__(self, request: Request) -> None:
        super().__init__(request, "-organiser")
        self.token = request.path_params.get("token", self.token)

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        query, live = self.request.query_params, self.live
        count = whole(query.get("count", "0"))
        shared = {
            "notice": _NOTICES.get(query.get("said", ""), "").format(counted(count, "new statement")),
            "fault": None,
            "problems": live.problems.values(),
            "url": self.site.url,
            "waiting": sum(
                p.status == "waiting" and p.final == live.settings.final for p in live.postings.values()
            ),
        }
        return super().page(f"organiser/{template}", status, **shared | values)

    def words(self, error: Refused | FairslateError) -> str:
        if isinstance(error, FairslateError):
            return error.with_flags
        return self.live.phrases.words.get(error.why, error.why)


def _endpoint(handle: Callable[[Organiser], Awaitable[Response]]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        visit = Organiser(request)
        if not same(visit.token, visit.live.settings.token):
            return Visit(request).page("organiser/refused.html", 403)
        try:
            if request.method == "POST":
                await visit.read_form(limits.ORGANISER_FORM_BYTES)
            return await handle(visit)
        except (Refused, FairslateError) as error:
            status = (
                error.status if isinstance(error, Refused) else 507 if isinstance(error, NotSaved) else 409
            )
            return Visit.page(visit, "organiser/problem.html", status, why=visit.words(error))

    return endpoint


async def enter(visit: Organiser) -> Response:
    """The token moves into a cookie, so that no other address holds it."""
    response = await overview(visit)
    visit.keep_cookie(response, HOME)
    return response


async def overview(visit: Organiser) -> Response:
    live, db = visit.live, visit.live.store.db
    postings = read_postings(db).values()
    return visit.page(
        "overview.html",
        people=db.execute("SELECT count(*) FROM people").fetchone()[0],
        votes=sum(p.votes.total for p in postings if p.final == live.settings.final),
        has_main_round=any(not p.final for p in postings),
        postings=live.shown,
        standing=live.standing,
        verdict=live.fit.verdict,
        age=round(time.time() - live.fitted_at) if live.behind and live.fitted_at else None,
        said=Counter(db.execute("SELECT statement, yes FROM endorsements")),
        answers=Counter(db.execute("SELECT question, answer FROM answers")),
        local=urlsplit(visit.site.url).hostname in ("127.0.0.1", "localhost", "::1"),
    )


async def set_status(visit: Organiser) -> Response:
    if (status := visit.form.get("status")) not in ("open", "paused", "closed"):
        raise Refused("stale")
    await visit.live.save(lambda db: changes.configure(db, status=status))
    return go_to(HOME)


async def start_final_round(visit: Organiser) -> Response:
    """Voting pauses while the slate is chosen, so that the ballot's is the report's."""
    live, before = visit.live, visit.live.settings.status
    if not visit.form.get("sure"):
        raise Refused("Tick the box to confirm that the main round is over.")
    if not live.settings.final:
        await live.save(lambda db: changes.configure(db, status="paused"))
        try:
            ballot = await live.chores.run(downloads.ballot, live.store.path)
        except FairslateError:
            await live.save(lambda db: changes.configure(db, status=before))
            raise
        await live.save(lambda db: changes.start_final_round(db, ballot))
    return go_to(HOME)


async def statements(visit: Organiser, status: int = 200, fault: str | None = None) -> Response:
    live, query = visit.live, visit.request.query_params
    postings = [p for p in read_postings(live.store.db).values() if p.final == live.settings.final]
    counts = Counter(posting.status for posting in postings)
    listing = (
        query.get("list") if query.get("list") in _STATUSES else "waiting" if counts["waiting"] else "shown"
    )
    listed = [posting for posting in postings if posting.status == listing][
        :: 1 if listing == "waiting" else -1
    ]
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
    )


async def seed(visit: Organiser) -> Response:
    try:
        texts = check_seeds(visit.form.get("text", "").splitlines(), "your list")
        count = await visit.live.save(lambda db: changes.seed(db, texts))
    except (Refused, FairslateError) as error:
        return await statements(visit, 400, visit.words(error))
    return go_to(f"{HOME}/statements?list=shown&said=added&count={count}")


async def moderate(visit: Organiser) -> Response:
    approved, rejected = (
        [whole(id) for ids in visit.form.getlist(name) for id in ids.split()]
        for name in ("approve", "reject")
    )
    listing = visit.form.get("list") if visit.form.get("list") in _STATUSES else ""
    await visit.live.save(lambda db: changes.moderate(db, approved, rejected))
    return go_to(f"{HOME}/statements?list={listing}&page={whole(visit.form.get('page', '1'))}")


async def draft(visit: Organiser) -> Response:
    return go_to(f"{HOME}/statements?list=waiting&said=drafted&count={await visit.live.draft()}")


async def settings(visit: Organiser, status: int = 200, fault: str | None = None) -> Response:
    now = visit.live.settings
    made, used = visit.live.store.db.execute("SELECT count(*), total(used) FROM invitations").fetchone()
    values = now.model_dump() | {"questions": questions_text(now.questions)}
    if fault:
        values |= {"description": "", "questions": "", "invited_only": False, **visit.form}
    return visit.page("settings.html", status, values=values, made=made, used=int(used), fault=fault)


async def configure(visit: Organiser) -> Response:
    try:
        values = settings_from(visit.form, visit.live.settings)
        await visit.live.save(lambda db: changes.configure(db, **values))
    except FairslateError as error:
        return await settings(visit, 400, visit.words(error))
    return go_to(f"{HOME}/settings?said=saved")


async def invite(visit: Organiser) -> Response:
    """The form says how many there were, so sending it twice makes no more."""
    total = visit.number("made") + visit.number("more")
    if total > limits.INVITATIONS:
        raise Refused(f"A consultation can have {limits.INVITATIONS:,} invitations.")
    await visit.live.save(lambda db: changes.invite(db, total))
    return go_to(f"{HOME}/settings#invitations")


async def poster(visit: Organiser) -> Response:
    return visit.page("poster.html")


async def qr_code(visit: Organiser) -> Response:
    picture = io.BytesIO()
    segno.make_qr(visit.site.url, error="m").save(picture, "svg", scale=12, light="white")
    return Response(picture.getvalue(), headers=HEADERS, media_type="image/svg+xml")


def _file(visit: Organiser, content: bytes | str) -> Response:
    name = one_line(visit.request.url.path.rpartition("/")[2])
    saved_as = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=HEADERS | saved_as, media_type="application/octet-stream")


async def invitations(visit: Organiser) -> Response:
    rows = visit.live.store.db.execute("SELECT token, used FROM invitations ORDER BY id")
    lines = (f"{visit.site.url}invitation/{token},{'yes' if used else 'no'}\n" for token, used in rows)
    return _file(visit, "link,used\n" + "".join(lines))


async def report(visit: Organiser) -> Response:
    live = visit.live
    return _file(visit, await live.chores.run(downloads.report, live.store.path))


async def export(visit: Organiser) -> Response:
    return _file(visit, await visit.live.chores.run(downloads.export, visit.live.store.path))


async def backup(visit: Organiser) -> Response:
    return _file(visit, await visit.live.chores.run(downloads.backup, visit.live.store.path))


async def final_round(visit: Organiser) -> Response:
    if not visit.live.settings.final:
        raise Refused("The final round has not started.", 409)
    return _file(visit, await visit.live.chores.run(downloads.final_round, visit.live.store.path))


async def verification(visit: Organiser) -> Response:
    if visit.live.fit.verdict is None:
        raise Refused("The final round has not been counted yet.", 409)
    return _file(
        visit, render("fairslate.analysis.verification", "verification.html", result=visit.live.fit.verdict)
    )


ROUTES = [
    Route(HOME + path, _endpoint(handle), methods=[method])
    for method, path, handle in [
        ("GET", "", overview),
        ("GET", "/key/{token}", enter),
        ("POST", "/status", set_status),
        ("POST", "/final-round", start_final_round),
        ("GET", "/statements", statements),
        ("POST", "/statements", seed),
        ("POST", "/moderate", moderate),
        ("POST", "/draft", draft),
        ("GET", "/settings", settings),
        ("POST", "/settings", configure),
        ("POST", "/invite", invite),
        ("GET", "/poster", poster),
        ("GET", "/qr.svg", qr_code),
        ("GET", "/invitations.csv", invitations),
        ("GET", "/report.html", report),
        ("GET", "/export.zip", export),
        ("GET", f"/{NAME}", backup),
        ("GET", "/final-round.zip", final_round),
        ("GET", "/verification.html", verification),
    ]
]
