"""What every page shares: the visitor's cookie, forms and their signatures, headers, and templates."""

import hmac
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from urllib.parse import parse_qsl

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from fairslate.core.text import counted
from fairslate.report.page import percent
from fairslate.server import limits
from fairslate.server.changes import Refused, key_of
from fairslate.server.history import date_of
from fairslate.server.live import Live
from fairslate.server.records import new_token

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; "
        "base-uri 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TOKEN = re.compile(r"[\w-]{32}", re.ASCII)
_YEAR = 365 * 24 * 3600


@dataclass
class Site:
    """`url` is the participants' link."""

    live: Live
    url: str
    changes: limits.PerMinute = field(default_factory=lambda: limits.PerMinute(limits.CHANGES))
    arrivals: limits.PerMinute = field(default_factory=lambda: limits.PerMinute(limits.ARRIVALS))

    def signature(self, text: str) -> str:
        return hmac.digest(self.live.settings.secret.encode(), text.encode(), "sha256")[:16].hex()

    @cached_property
    def cookie(self) -> str:
        """Cookies ignore the port, so each consultation's have their own name."""
        return f"fairslate-{self.signature('cookie')[:8]}"


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        percent=percent, counted=counted, date=date_of, number=lambda value: f"{value:,}"
    )
    # Every page and macro copies the globals, and none uses Jinja's others.
    environment.globals = {"limits": limits, "range": range}
    return environment


def same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())


class Visit:
    """One request. `token` is its cookie's secret, or a new one for a browser that has none."""

    def __init__(self, request: Request, cookie: str = "") -> None:
        self.request, self.site = request, request.app.state.site
        self.live: Live = self.site.live
        self.cookie = self.site.cookie + cookie
        self.token = request.cookies.get(self.cookie, "")
        self.is_new = not _TOKEN.fullmatch(self.token)
        if self.is_new:
            self.token = new_token()
        self.form: ImmutableMultiDict[str, str] = ImmutableMultiDict()

    @cached_property
    def key(self) -> bytes:
        return key_of(self.token)

    async def read_form(self, most_bytes: int) -> None:
        """Only a form that this site gave to this browser is taken."""
        body = b""
        try:
            async for part in self.request.stream():
                body += part
                if len(body) > most_bytes:
                    raise Refused("too_long", 413)
        except ClientDisconnect:
            raise Refused("stale") from None
        if self.request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise Refused("stale", 403)
        self.form = ImmutableMultiDict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        if not same(self.form.get("csrf", ""), self.site.signature(self.token)):
            raise Refused("stale", 403)

    def number(self, name: str) -> int:
        return whole(self.form.get(name, ""))

    @property
    def for_final_round(self) -> bool:
        """Whether the form was on a page of the final round."""
        return bool(self.number("final")) if "final" in self.form else self.live.settings.final

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        shared = {
            "t": self.live.phrases,
            "settings": self.live.settings,
            "csrf": self.site.signature(self.token),
            "path": self.request.scope["path"],
        }
        return HTMLResponse(_templates().get_template(template).render(shared | values), status, HEADERS)

    def keep_cookie(self, response: Response, path: str = "/") -> None:
        secure = self.site.url.startswith("https:") and self.request.scope["scheme"] == "https"
        response.set_cookie(self.cookie, self.token, _YEAR, path=path, secure=secure, httponly=True)


Endpoint = Callable[[Request], Awaitable[Response]]


def whole(text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,15}", text.strip()):
        raise Refused("stale")
    return int(text)


def go_to(path: str) -> Response:
    """After a form, so that reloading the page sends nothing again."""
    return RedirectResponse(path, 303, HEADERS)
