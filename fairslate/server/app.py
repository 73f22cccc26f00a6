"""Open a consultation's folder, and serve it."""

import asyncio
import gc
import socket
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fairslate.core.errors import InputError
from fairslate.report.language import open_language
from fairslate.server import participants
from fairslate.server.address import link_for, listen
from fairslate.server.backup import unpack_phrases
from fairslate.server.drafting import Drafter
from fairslate.server.live import Live
from fairslate.server.opening import Opening, read_opening, remember, set_up
from fairslate.server.options import ServeOptions
from fairslate.server.organiser.routes import ROUTES as ORGANISER_ROUTES
from fairslate.server.organiser.visit import HOME
from fairslate.server.phrases import phrases_in
from fairslate.server.records import read_settings
from fairslate.server.store import Store
from fairslate.server.web import HEADERS, Site

#: Seconds that an idle connection stays open. A proxy must be the first to close it, or a vote can be sent
#: just as it closes. Caddy waits for 120.
KEEP_ALIVE = 150


@dataclass(frozen=True)
class Links:
    url: str
    organiser_url: str


def _static(name: str, kind: str) -> Route:
    content = (files(__package__) / "static" / name).read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(content, headers=HEADERS | {"Cache-Control": "max-age=3600"}, media_type=kind)

    return Route(f"/{name}", endpoint)


def application() -> Starlette:
    static = [_static("site.css", "text/css"), _static("icon.svg", "image/svg+xml")]
    missing = dict.fromkeys((404, 405), participants.not_found)
    return Starlette(routes=[*participants.ROUTES, *ORGANISER_ROUTES, *static], exception_handlers=missing)


def run_site(
    folder: Path,
    options: ServeOptions,
    drafter: Drafter | None,
    ready: Callable[[Links], object],
) -> None:
    """Serve until interrupted. `ready` is called once the links work."""
    opening = read_opening(folder, options)
    with closing(Store(folder)) as store:
        stored = read_settings(store.db)
        host, port = options.host or stored.host, stored.port if options.port is None else options.port
        with closing(listen(host, port)) as listener:

            async def serving() -> None:
                listening = replace(options, host=host, port=listener.getsockname()[1])
                site = await open_site(store, opening, listening, drafter)
                links = Links(site.url, f"{site.url.rstrip('/')}{HOME}/key/{site.live.settings.token}")
                await _serve(site, listener, lambda: ready(links))

            asyncio.run(serving())


async def open_site(store: Store, opening: Opening, options: ServeOptions, drafter: Drafter | None) -> Site:
    """Apply the command to the store, and give the site that is to be served."""

    def prepare(db: sqlite3.Connection) -> None:
        unpack_phrases(db, opening.folder)
        set_up(db, opening)
        remember(db, options)

    await store.write(prepare)
    settings = read_settings(store.db)
    try:
        language = open_language(settings.language) if settings.language else None
    except InputError as error:
        raise InputError(
            f"{error}. An earlier command chose it. Give [[--language]] again, or none."
        ) from None
    texts = [text for (text,) in store.db.execute("SELECT text FROM statements")]
    phrases = phrases_in(opening.folder, language, [settings.question, *texts])
    return Site(Live(store, phrases, drafter), link_for(settings.host, settings.port, settings.public_url))


async def _serve(site: Site, listener: socket.socket, ready: Callable[[], object]) -> None:
    app = application()
    app.state.site = site
    # No access log, since it would hold tokens and addresses.
    config = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE,
        timeout_graceful_shutdown=5,
    )
    fitting = asyncio.create_task(site.live.keep_fitting())
    gc.freeze()  # A full collection would go through every imported module, while all requests wait.
    try:
        ready()  # The socket is listening already, so whoever comes now is answered.
        await uvicorn.Server(config).serve([listener])
    finally:
        gc.unfreeze()
        fitting.cancel()
        site.live.stop()
