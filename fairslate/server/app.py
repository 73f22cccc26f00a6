"""Open a consultation's folder, and serve it."""

import asyncio
import errno
import json
import logging
import os
import socket
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fairslate.analysis.verification.ballot import read_ballot
from fairslate.core.errors import InputError
from fairslate.core.text import one_line
from fairslate.server import changes, limits, organiser, participants
from fairslate.server.drafting import Drafter
from fairslate.server.live import Live
from fairslate.server.options import ServeOptions
from fairslate.server.phrases import phrases_in
from fairslate.server.records import read_settings
from fairslate.server.seeds import read_seeds
from fairslate.server.settings_form import checked_question
from fairslate.server.store import Store
from fairslate.server.web import HEADERS, Site

_log = logging.getLogger("fairslate")
_EVERY_ADDRESS = ("0.0.0.0", "::")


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
    return Starlette(routes=[*participants.ROUTES, *organiser.ROUTES, *static], exception_handlers=missing)


def run_site(
    folder: Path,
    options: ServeOptions,
    drafter: Drafter | None,
    ready: Callable[[Links], object],
) -> None:
    """Serve until interrupted. `ready` is called once the links work."""
    seeds = read_seeds(Path(options.statements)) if options.statements is not None else []
    given: dict[str, Any] = (
        {} if options.question is None else {"question": checked_question(options.question)}
    )
    with closing(Store(folder)) as store:
        stored = read_settings(store.db)
        port = stored.port if options.port is None else options.port
        with closing(_listening(options.host, port)) as listener:
            given["port"] = listener.getsockname()[1]
            live = Live(store, phrases_in(folder), drafter)
            site = Site(live, _url(options, given["port"]))
            links = Links(site.url, f"{site.url.rstrip('/')}{organiser.HOME}/key/{stored.token}")

            async def serving() -> None:
                try:
                    await live.save(lambda db: _set_up(db, folder, given, options.k, seeds))
                except changes.Refused:
                    raise InputError(f"A consultation can hold {limits.STATEMENTS:,} statements.") from None
                await _serve(site, listener, lambda: ready(links))

            asyncio.run(serving())


def _set_up(
    db: sqlite3.Connection, folder: Path, given: dict[str, Any], k: int | None, seeds: list[str]
) -> None:
    """The folder of a finished run starts in its final round."""
    if (folder / "result.json").is_file() and not db.execute("SELECT 1 FROM statements").fetchone():
        changes.start_final_round(db, read_ballot(folder))
        title = json.loads((folder / "result.json").read_bytes()).get("title")
        if title := one_line(str(title or ""), limits.QUESTION_CHARACTERS):
            changes.configure(db, question=title)
    settings = read_settings(db)
    if settings.final and k not in (None, settings.k):
        raise InputError(
            f"The slate in {folder} is in its final round, with {settings.k} seats. Drop [[-k]]."
        )
    changes.configure(db, k=k or settings.k, **given)
    if not settings.final:
        changes.seed(db, seeds)
    elif seeds:
        _log.warning("The final round has its own ballot, so the statements in the file were not added.")


def _listening(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, backlog=2048)
        # Without it, a page waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except UnicodeError:
        raise InputError(f"[[--host]] {host!r} is not an address.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use by another program. Stop that, or choose another with [[--port]]."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Check [[--host]] and [[--port]]."
        ) from None


def _url(options: ServeOptions, port: int) -> str:
    if options.public_url:
        return options.public_url.rstrip("/") + "/"
    host = socket.gethostname() if options.host in _EVERY_ADDRESS else options.host
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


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
        timeout_keep_alive=30,
        timeout_graceful_shutdown=5,
    )
    fitting = asyncio.create_task(site.live.keep_fitting())
    try:
        ready()  # The socket is listening already, so whoever comes now is answered.
        await uvicorn.Server(config).serve([listener])
    finally:
        fitting.cancel()
        site.live.stop()
