import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fairslate import load
from tests.inputs import POLIS, VOTES, csv_text, matrix, save_polis


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.files.get(self.path, 404)
        if isinstance(reply, int):
            return self.send_error(reply)
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if reply.startswith(b"<html") else "text/plain")
        self.send_header("Content-Length", str(len(reply) + 10 * (reply == b"cut short")))
        self.end_headers()
        return self.wfile.write(reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Repository) as server:
        server.files = {f"/town/{name}.csv": csv_text(rows).encode() for name, rows in POLIS.items()}
        monkeypatch.setattr("fairslate.scenarios.fetch.RAW_FILES", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_conversation_arrives_with_its_attribution(cli, server, tmp_path):
    outcome = cli("fetch", "town")
    assert (outcome.status, "CC BY 4.0" in outcome.out) == (0, True)
    scenario = load(tmp_path / "town")
    assert matrix(scenario) == VOTES
    assert "The Computational Democracy Project" in scenario.source.attribution


def test_a_mirror_and_a_conversation_without_votes(cli, server, tmp_path):
    cli("fetch", "town", "--out", "here")
    server.files = {"/copy/other/comments.csv": server.files["/town/comments.csv"]}
    outcome = cli(
        "fetch",
        "other",
        "--mirror",
        f"http://127.0.0.1:{server.server_port}/copy/",
        "--out",
        "here",
        "--json",
    )
    assert outcome.json["files"] == ["comments.csv", "ATTRIBUTION.txt"]
    assert sorted(file.name for file in (tmp_path / "here").glob("[!.]*.*")) == [
        "ATTRIBUTION.txt",
        "comments.csv",
    ]


@pytest.mark.parametrize(
    ("reply", "cause"), [(500, "answered 500"), (b"cut short", "stopped at 9 of 19"), (b"<html>", "web page")]
)
def test_a_failed_download_leaves_the_earlier_one_whole(cli, server, tmp_path, reply, cause):
    cli("fetch", "town")
    before = {file.name: file.read_bytes() for file in (tmp_path / "town").iterdir()}
    server.files |= {"/town/comments.csv": b"changed", "/town/votes.csv": reply}
    outcome = cli("fetch", "town")
    assert (outcome.status, cause in outcome.err) == (2, True)
    assert {file.name: file.read_bytes() for file in (tmp_path / "town").iterdir()} == before


@pytest.mark.parametrize(
    ("name", "hint"), [("brexit", "Did you mean 'brexit-consensus'"), ("../town", "no public")]
)
def test_unknown_names_leave_nothing_behind(cli, server, tmp_path, name, hint):
    outcome = cli("fetch", name)
    assert (outcome.status, hint in outcome.err) == (2, True)
    assert not (tmp_path / "brexit").exists()


def test_a_users_own_export_is_not_overwritten(cli, server, tmp_path):
    save_polis(tmp_path / "town")
    assert "--out" in cli("fetch", "town").err


def test_without_a_name_it_lists_conversations(cli, server):
    assert "brexit-consensus" in cli("fetch").out
    assert "vtaiwan.uberx" in cli("fetch", "--json").json["conversations"]
