"""The organiser's settings and invitations."""

import json

from starlette.responses import Response

from fairslate.server import changes, limits
from fairslate.server.changes import Refused
from fairslate.server.organiser.visit import HOME, Organiser
from fairslate.server.records import count_choices
from fairslate.server.settings_form import fields_of, read_changes, save_settings
from fairslate.server.web import go_to


async def show(visit: Organiser, status: int = 200, fault: str | None = None) -> Response:
    """After a refusal, the page has the present settings with the organiser's changes on top."""
    db, present = visit.live.store.db, fields_of(visit.live.settings)
    typed = {name: new for name, (_, new) in read_changes(visit.form, present).items()}
    made, used = db.execute("SELECT count(*), total(used) FROM invitations").fetchone()
    return visit.page(
        "settings.html",
        status,
        fault=fault,
        values=present | typed,
        shown=json.dumps(present),
        chosen=count_choices(db),
        made=made,
        used=int(used),
    )


async def save(visit: Organiser) -> Response:
    await visit.live.save(lambda db: save_settings(db, visit.form))
    return go_to(f"{HOME}/settings?did=save")


async def invite(visit: Organiser) -> Response:
    """The form says how many there were, so sending it twice makes no more."""
    total = visit.number("made") + visit.number("more")
    if total > limits.INVITATIONS:
        raise Refused(f"A consultation can have {limits.INVITATIONS:,} invitations.")
    await visit.live.save(lambda db: changes.invite(db, total))
    return go_to(f"{HOME}/settings#invitations")
