"""A request from the organiser: the check of their token, and what all their pages share."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from fairslate.core.errors import FairslateError
from fairslate.server import limits
from fairslate.server.address import is_local
from fairslate.server.changes import Refused
from fairslate.server.store import NotSaved
from fairslate.server.web import Endpoint, Visit, same

HOME = "/organiser"


class Organiser(Visit):
    def __init__(self, request: Request) -> None:
        super().__init__(request, "-organiser")
        self.token = request.path_params.get("token", self.token)
        self.query = request.query_params

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        """The query's `did` names what was just done, which the page reports."""
        postings, final = self.live.postings.values(), self.live.settings.final
        shared = {
            "did": self.query.get("did"),
            "fault": None,
            "problems": self.live.problems.values(),
            "url": self.site.url,
            "local": is_local(self.site.url),
            "waiting": sum(p.status == "waiting" and p.final == final for p in postings),
            "to_withdraw": [p for p in postings if p.withdrawal == "asked"],
        }
        return super().page(f"organiser/{template}", status, **shared | values)


async def problem(visit: Organiser, status: int, fault: str) -> Response:
    return Visit.page(visit, "organiser/problem.html", status, why=fault)


def guard(
    handle: Callable[[Organiser], Awaitable[Response]],
    refuse: Callable[[Organiser, int, str], Awaitable[Response]] = problem,
) -> Endpoint:
    """Put a page behind the token. `refuse` gives the page that says why a form was not taken."""

    async def endpoint(request: Request) -> Response:
        visit = Organiser(request)
        if not same(visit.token, visit.live.settings.token):
            return Visit(request).page("organiser/refused.html", 403)
        try:
            if request.method == "POST":
                await visit.read_form(limits.ORGANISER_FORM_BYTES)
            return await handle(visit)
        except Refused as error:
            return await refuse(visit, error.status, visit.live.phrases.words.get(error.why, error.why))
        except FairslateError as error:
            return await refuse(visit, 507 if isinstance(error, NotSaved) else 400, error.with_flags)

    return endpoint
