"""What the server refuses, and what it says when it cannot run."""

import resource
import socket
import sqlite3

import pytest

from fairslate.server import limits
from fairslate.server.app import application
from fairslate.server.store import log_of, snapshot
from tests.server.inline import InlineSite
from tests.server.town import Server, seeds_file


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    with Server(folder / "town", "--statements", seeds_file(folder)) as running:
        yield running


def routes(wanted):
    return [
        (method, route.path)
        for route in application().routes
        for method in route.methods
        if wanted(method, route.path)
    ]


def test_every_organiser_route_refuses_a_missing_or_wrong_token(server):
    organiser, person = server.organiser(), server.visitor()
    (name,) = organiser.http.cookies
    table = routes(lambda method, path: path.startswith("/organiser"))
    assert len(table) > 20
    for method, path in table:
        for token in ("", "x" * 32, server.token[:-1], *person.http.cookies.values()):
            response = person.http.request(
                method,
                path.replace("{token}", token or "-"),
                headers={"cookie": f"{name}={token}"},
                data={"csrf": organiser.csrf, "status": "closed"} if method == "POST" else None,
            )
            assert response.status_code == 403 and server.token not in response.text, (method, path)
    assert organiser.get("/organiser").status_code == 200 and server.token not in organiser.page


def test_every_form_needs_this_browsers_signature(server):
    person, stranger, organiser = server.visitor(), server.visitor(), server.organiser()
    for _, path in routes(lambda method, path: method == "POST"):
        visitor = organiser if path.startswith("/organiser") else person
        for csrf, origin in (
            ("", "same-origin"),
            (stranger.csrf, "same-origin"),
            (visitor.csrf, "cross-site"),
        ):
            response = visitor.http.post(path, data={"csrf": csrf}, headers={"sec-fetch-site": origin})
            assert response.status_code == 403, path


def test_every_page_has_a_strict_policy_and_gives_no_referrer(server):
    organiser = server.organiser()
    for path in (
        "/",
        "/write",
        "/nowhere",
        "/organiser",
        "/organiser/poster",
        "/organiser/qr.svg",
        "/site.css",
    ):
        headers = organiser.get(path).headers
        assert headers["content-security-policy"].startswith("default-src 'none'")
        assert headers["referrer-policy"] == "no-referrer"
    assert server.url.startswith("http://127.0.0.1:")


def test_sizes_and_rates_are_limited_for_one_person_and_not_for_their_hall(server):
    person = server.visitor()
    assert person.post("/write", text="x" * limits.FORM_BYTES).status_code == 413
    for statement in ("", "1e9", "9" * 40, "٣"):
        assert person.post("/vote", statement=statement, vote="agree").status_code == 400
    statuses = [
        person.post("/write", text=f"Plan {'x' * n}").status_code for n in range(limits.STATEMENTS_EACH + 1)
    ]
    assert statuses == [200] * limits.STATEMENTS_EACH + [409]
    assert any(
        person.post("/vote", statement=1, vote="pass").status_code == 429
        for _ in range(2 * limits.CHANGES + 1)
    )
    assert {server.visitor().vote("agree").status_code for _ in range(50)} == {200}


def test_a_second_server_a_busy_port_and_a_later_format_are_explained(server, cli, tmp_path):
    assert "Another `fairslate serve` is running" in cli("serve", server.folder, "--port", 0).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", tmp_path / "other", "--question", "Why?", "--port", taken.getsockname()[1])
    assert outcome.status == 2 and "is in use by another program" in outcome.err
    sqlite3.connect(tmp_path / "other" / "consultation.sqlite").execute(
        "PRAGMA user_version = 3"
    ).connection.close()
    assert "has format 3" in cli("serve", tmp_path / "other", "--port", 0).err


def test_a_count_that_is_under_way_does_not_hold_up_the_log(tmp_path):
    with InlineSite(tmp_path / "town", statements=seeds_file(tmp_path)) as site:
        store = site.live.store
        with snapshot(store.path) as counted:
            assert counted.execute("SELECT count(*) FROM statements").fetchone() == (12,)
            site.visitor().vote("agree")
            assert store.scrub() and log_of(store.path).stat().st_size == 0
            assert counted.execute("SELECT count(*) FROM votes").fetchone() == (0,)


def test_a_full_disk_refuses_votes_plainly_and_takes_them_again_later(tmp_path):
    with Server(tmp_path / "town", "--statements", seeds_file(tmp_path)) as server:
        person, unlimited = server.visitor(), resource.RLIM_INFINITY
        person.vote("agree")
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, unlimited))
        assert person.vote("agree").status_code == 507 and "disk is full" in person.page
        assert "My long thought" in person.post("/write", text="My long thought").text
        assert "disk is full" in server.organiser().page
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        person.get("/")
        assert "voted on 2 of 12" in person.vote("agree").text
        assert "disk is full" in server.stop()
