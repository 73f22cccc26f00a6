"""What the organiser prints or downloads."""

import io

import segno
from starlette.responses import Response

from fairslate.core.text import one_line
from fairslate.server import downloads
from fairslate.server.backup import back_up
from fairslate.server.changes import Refused
from fairslate.server.organiser.visit import Organiser
from fairslate.server.web import HEADERS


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
    return _file(visit, await live.chores.run(downloads.report, live.store.path, live.phrases.language))


async def export(visit: Organiser) -> Response:
    rejected_text = visit.query.get("rejected") == "1"
    return _file(visit, await visit.live.chores.run(downloads.export, visit.live.store.path, rejected_text))


async def backup(visit: Organiser) -> Response:
    return _file(visit, await visit.live.chores.run(back_up, visit.live.store.path))


def _require_final_round(visit: Organiser) -> None:
    if not visit.live.settings.final:
        raise Refused("The final round has not started.", 409)


async def final_round(visit: Organiser) -> Response:
    _require_final_round(visit)
    return _file(visit, await visit.live.chores.run(downloads.final_round, visit.live.store.path))


async def verification(visit: Organiser) -> Response:
    _require_final_round(visit)
    return _file(visit, await visit.live.chores.run(downloads.verdict, visit.live.store.path))
