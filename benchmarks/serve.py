"""A live consultation under load, and killed under load. The clients share the server's two cores.

    python benchmarks/serve.py [load] [million] [ceiling] [kills]

A vote is two requests, as in a browser: the form, and then the next page. Its time covers both.
"""

import asyncio
import hashlib
import random
import re
import signal
import sqlite3
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from measure import print_hardware, print_row

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.server.town import Server

PEOPLE, RATE, SECONDS, STATEMENTS = 1000, 1000, 20, 300
#: People open the first page this many seconds before their first vote.
LEAD = 3


def agrees(person: int, statement: int) -> bool:
    return (person % 3 == statement % 3) != (random.random() < 0.15)


class Person:
    """Plain HTTP on a kept connection, since a full client would cost more than the server."""

    def __init__(self, number: int) -> None:
        self.number, self.cookie, self.acknowledged = number, "", {}

    async def request(self, line: str, body: str = "") -> tuple[int, str]:
        head = f"{line} HTTP/1.1\r\nHost: localhost\r\nCookie: {self.cookie}\r\nContent-Length: {len(body)}"
        self.writer.write(f"{head}\r\n\r\n{body}".encode())
        reply = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        if cookie := re.search("set-cookie: ([^;]+)", reply):
            self.cookie = cookie[1]
        page = await self.reader.readexactly(int(re.search(r"content-length: (\d+)", reply)[1]))
        return int(reply[9:12]), page.decode()

    async def vote_until(self, port: int, start: float, end: float, gap: float, times: list[float]) -> None:
        """On a fixed timetable, so that a slow server cannot lower the load. Lateness counts as waiting."""
        due = start + random.random() * gap
        await asyncio.sleep(due - LEAD - time.monotonic())
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(self.writer):
            _, page = await self.request("GET /")
            while max(due, time.monotonic()) < end:
                await asyncio.sleep(due - time.monotonic())
                csrf, statement = (
                    re.search(f'name="{name}" value="(\\w+)"', page)[1] for name in ("csrf", "statement")
                )
                vote = "agree" if agrees(self.number, int(statement)) else "disagree"
                status, _ = await self.request("POST /vote", f"csrf={csrf}&statement={statement}&vote={vote}")
                assert status == 303, status
                self.acknowledged[int(statement)] = 1 if vote == "agree" else -1
                _, page = await self.request("GET /")
                times.append(time.monotonic() - due)
                due += gap


async def crowd(
    server: Server, people: list[Person], seconds: float, rate: int, kill_at: float | None = None
) -> list[float]:
    times, start, port = [], time.monotonic() + LEAD, urlsplit(server.url).port
    if kill_at is not None:
        asyncio.get_running_loop().call_later(LEAD + kill_at, server.process.kill)

    async def one(person: Person) -> None:
        with suppress(*(() if kill_at is None else (OSError, EOFError))):
            await person.vote_until(port, start, start + seconds, PEOPLE / rate, times)

    await asyncio.gather(*map(one, people))
    return times


def started(folder: str, stored_votes: int) -> Server:
    (seeds := Path(folder) / "seeds.txt").write_text(
        "\n".join(f"Plan {n:x} matters." for n in range(STATEMENTS))
    )
    server = Server(Path(folder) / "town", "--statements", seeds)
    server.stop()
    with closing(sqlite3.connect(server.folder / "consultation.sqlite")) as db, db:
        for person in range(1, stored_votes // 50 + 1):
            db.execute("INSERT INTO people (id, key) VALUES (?, ?)", (person, random.randbytes(32)))
            seen = random.sample(range(1, STATEMENTS + 1), 50)
            db.executemany(
                "INSERT INTO votes VALUES (?, ?, ?, 0, 0)",
                [(person, s, 2 * agrees(person, s) - 1) for s in seen],
            )
    server.start()
    return server


def offer(rate: int, stored_votes: int = 20_000) -> None:
    with tempfile.TemporaryDirectory() as folder, started(folder, stored_votes) as server:
        process = psutil.Process(server.process.pid)
        server.organiser().wait_for("/organiser", "Would more votes change it?")
        before = sum(process.cpu_times()[:2])
        times = sorted(asyncio.run(crowd(server, [Person(n) for n in range(PEOPLE)], SECONDS, rate)))
        cost = 1000 * (sum(process.cpu_times()[:2]) - before) / len(times)
    middle, slow = (1000 * times[len(times) * share // 100] for share in (50, 95))
    print_row(
        f"{rate:,} votes a second offered, {stored_votes:,} stored",
        f"{len(times) / SECONDS:.0f} taken; median {middle:.0f} ms, 95th percentile {slow:.0f} ms; "
        f"{cost:.2f} ms of the server's CPU a vote",
    )


def load() -> None:
    offer(700)
    offer(RATE)


def million() -> None:
    offer(RATE, 1_000_000)


def ceiling() -> None:
    """More than the server can take. One process answers every request, so its CPU time is the limit."""
    offer(4000)


def kills() -> None:
    people = [Person(n) for n in range(PEOPLE)]
    with tempfile.TemporaryDirectory() as folder, started(folder, 0) as server:
        for _ in range(20):
            moment = random.uniform(0.2, 2.5)
            asyncio.run(crowd(server, people, moment + 1, RATE, moment))
            server.stop(signal.SIGKILL)
            server.start()
        with closing(sqlite3.connect(server.folder / "consultation.sqlite")) as db:
            stored = set(db.execute("SELECT key, statement, value FROM votes JOIN people ON id = person"))
    acknowledged = {
        (hashlib.sha256(person.cookie.partition("=")[2].encode()).digest(), *vote)
        for person in people
        for vote in person.acknowledged.items()
    }
    lost = len(acknowledged - stored)
    print_row("killed 20 times", f"{lost} of {len(acknowledged):,} acknowledged votes lost")


if __name__ == "__main__":
    print_hardware()
    parts = {part.__name__: part for part in (load, million, ceiling, kills)}
    for name in sys.argv[1:] or parts:
        parts[name]()
