"""A real server on loopback, and people who use it as a browser without JavaScript would."""

import csv
import json
import re
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from html import unescape

import httpx
import numpy as np

from tests.scripted_town import CAMPS, REASONS, camps

SEEDS = [f"More {camp} would be {reason}." for camp in CAMPS for reason in REASONS[:4]]


class Server:
    def __init__(self, folder, *options, before=None):
        self.folder, self.options, self.before = folder, options, before
        self.start(*(() if "--port" in options else ("--port", 0)))

    def start(self, *options):
        command = [sys.executable, "-m", "fairslate", "serve", self.folder, "--json", *self.options, *options]
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=self.before,
        )
        self.links = json.loads(self.process.stdout.readline() or "{}")
        assert "url" in self.links, self.process.communicate()
        self.url, self.token = self.links["url"], self.links["organiser_url"].rpartition("/")[2]

    def stop(self, how=signal.SIGINT):
        """What it printed after its links."""
        self.process.send_signal(how)
        return "".join(self.process.communicate(timeout=30))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            printed = self.stop()
            assert "Traceback" not in printed, printed

    def stored(self, query):
        with closing(sqlite3.connect(self.folder / "consultation.sqlite")) as db:
            return db.execute(query).fetchall()

    def visitor(self):
        return Visitor(self.url)

    def organiser(self):
        return Visitor(self.url, self.links["organiser_url"])


class Visitor:
    def __init__(self, url, first="/", transport=None):
        self.http = httpx.Client(
            base_url=url,
            follow_redirects=True,
            timeout=120,
            verify=False,
            trust_env=False,
            transport=transport,
        )
        self.csrf = None
        self.get(first)

    def _read(self, response):
        self.page = response.text if "html" in response.headers.get("content-type", "") else ""
        self.csrf = self.field("csrf") or self.csrf
        return response

    def get(self, path):
        return self._read(self.http.get(path))

    def post(self, path, **form):
        if self.csrf is None:
            self.get("/write")
        return self._read(self.http.post(path, data={"csrf": self.csrf} | form))

    def field(self, name):
        found = re.search(rf'name="{name}" value="([^"]*)"', self.page)
        return found and found[1]

    @property
    def shown(self):
        """The statement that they are asked to vote on."""
        found = re.search(r'id="statement">(.*?)</p>', self.page)
        return found and unescape(found[1])

    def vote(self, vote):
        return self.post("/vote", statement=self.field("statement"), vote=vote)

    def vote_on(self, most, opinion):
        self.get("/")
        for _ in range(most):
            if self.shown:
                self.vote(opinion(self.shown))

    def configure(self, **changes):
        return self.post("/organiser/settings", **changes)

    def approve_first(self):
        self.get("/organiser/statements?list=waiting")
        return self.post("/organiser/moderate", was="waiting", shown=self.field("shown"))

    def download(self, name, folder):
        response = self.get(f"/organiser/{name}")
        assert response.status_code == 200, self.page
        (path := folder / name.partition("?")[0]).write_bytes(response.content)
        return path

    def wait_until_counted(self):
        """Load the overview once it shows a count of everything so far."""
        for _ in range(600):
            if not re.search("Reload for the next count|being counted", self.get("/organiser").text):
                return
            time.sleep(0.1)
        raise AssertionError(self.page)

    def wait_for(self, path, text):
        for _ in range(300):
            if text in self.get(path).text:
                return
            time.sleep(0.2)
        raise AssertionError(f"{path} never said {text!r}: {self.page}")


def opinion_of(camp, seed, noise=0.08):
    rng = np.random.default_rng(seed)
    return lambda text: "agree" if (camp in text) != (rng.random() < noise) else "disagree"


def seeds_file(folder):
    (path := folder / "seeds.txt").write_text("\n".join(SEEDS))
    return path


def opinions(n):
    return [opinion_of(camp, number) for number, camp in enumerate(camps(n))]


def townspeople(server, n, votes=9):
    people = [server.visitor() for _ in range(n)]
    for person, opinion in zip(people, opinions(n), strict=True):
        person.opinion = opinion
        person.vote_on(votes, person.opinion)
    return people


def rows_of(archive, name):
    return list(csv.DictReader(zipfile.Path(archive, name).read_text("utf-8").splitlines()))


def slate_on(page):
    """The texts on the organiser's overview, with their seats."""
    found = re.findall(r'class="said" dir="auto">(.*?)</p>.*?(\d) seats?, for', page, re.DOTALL)
    return {unescape(text): int(seats) for text, seats in found}
