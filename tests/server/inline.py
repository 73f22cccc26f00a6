"""The site in the test's own process, with no socket and no waiting. It counts only when it is told to."""

import asyncio
from contextlib import ExitStack, closing

import httpx

from fairslate.core.votes import AGREE, DISAGREE
from fairslate.server import acts
from fairslate.server.app import application, open_site
from fairslate.server.opening import read_opening
from fairslate.server.options import ServeOptions
from fairslate.server.store import Store
from tests.server.town import Visitor


class InlineWorker:
    async def run(self, job, *arguments):
        return job(*arguments)


class InlineSite(httpx.BaseTransport):
    """The keywords are the options of `fairslate.serve`."""

    def __init__(self, folder, **options):
        self.folder, self.app, options = folder, application(), ServeOptions(**options)
        opening = read_opening(folder, options)
        with ExitStack() as held:
            self.run = held.enter_context(closing(asyncio.new_event_loop())).run_until_complete
            store = held.enter_context(closing(Store(folder)))
            store._writer.execute("PRAGMA synchronous=OFF")  # Only a power cut could tell.
            self.site = self.app.state.site = self.run(open_site(store, opening, options, None))
            self.close = held.pop_all().close
        self.live, self.url = self.site.live, self.site.url
        self.live.chores = self.live._fitter = InlineWorker()
        self.live.rng.seed(0)

    def __exit__(self, *_):
        self.close()

    def handle_request(self, request):
        async def answer():
            response = await httpx.ASGITransport(self.app).handle_async_request(request)
            return response.status_code, response.headers, await response.aread()

        status, headers, content = self.run(answer())
        return httpx.Response(status, headers=headers, content=content)

    def vote_on_all(self, opinions):
        """Without the pages. The first opinion is always the same person's, and so on."""

        def cast(db):
            for number, opinion in enumerate(opinions):
                person = acts.join(db, str(number).encode())
                for id, posting in self.live.shown.items():
                    acts.vote(db, person, id, AGREE if opinion(posting.text) == "agree" else DISAGREE)

        self.run(self.live.save(cast))

    def count(self):
        self.run(self.live.count())

    def stored(self, query):
        return self.live.store.db.execute(query).fetchall()

    def visitor(self, first="/"):
        return Visitor(self.url, first, transport=self)

    def organiser(self):
        return self.visitor(f"/organiser/key/{self.live.settings.token}")
