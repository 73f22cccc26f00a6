"""Restarting, restoring and upgrading leave a consultation as it was."""

import shutil
import signal
import socket
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from fairslate.report.language import open_language
from fairslate.server.address import is_local, link_for
from fairslate.server.phrases import phrases_in
from fairslate.server.records import read_answers, read_settings
from fairslate.server.store import NAME, Store
from tests.server.inline import InlineSite
from tests.server.town import SEEDS, Server, seeds_file

RELEASED = Path(__file__).parents[1] / "release" / "stored-2a4cb1d" / "consultation"


def test_the_first_command_and_a_backup_both_take_it_up_unchanged(tmp_path, cli):
    first = ("--question", "Wat next?", "-k", 3, "--statements", seeds_file(tmp_path))
    with Server(tmp_path / "town", *first) as server:
        organiser, person = server.organiser(), server.visitor()
        person.post("/vote", statement=1, vote="agree")
        organiser.configure(question="What next?", k=4)
        organiser.post("/organiser/reword?id=1", was=SEEDS[0], text="Trams are cheap.")
        (server.folder / "phrases.toml").write_text('format = 2\nagree = "Ja"')
        backup = organiser.download(NAME, tmp_path)
        assert "Another `fairslate serve` is running" in cli("restore", backup, server.folder).err
        assert "Started a new consultation" in server.stop()

        old_link = server.links["organiser_url"]
        server.start("--new-link", "--public-url", server.url.replace("127.0.0.1", "localhost"))
        assert organiser.get("/organiser").status_code == organiser.get(old_link).status_code == 403
        assert "What next?" in person.get("/").text and "voted on 1 of 12" in person.page
        person.vote("agree")
        printed = server.stop(signal.SIGKILL)
        assert "keeps its 4 seats" in printed and "Started a new" not in printed

        # The killed store, with its log, is itself a backup that loses nothing.
        assert cli("restore", server.folder / NAME, tmp_path / "copy", "--json").json["votes"] == 2
        assert read_settings(sqlite3.connect(tmp_path / "copy" / NAME)).public_url == server.url
        shutil.copyfile(backup, server.folder / NAME)
        assert "fairslate restore BACKUP" in cli("serve", server.folder).err
        (server.folder / "phrases.toml").unlink()
        restored = cli("restore", backup, server.folder, "--json").json
        assert restored["votes"] == 1 and (Path(restored["replaced"]) / f"{NAME}-wal").exists()
    with InlineSite(server.folder) as site:
        (returning := site.visitor()).http.cookies = person.http.cookies
        assert ">Ja<" in returning.get("/").text and "voted on 1 of 12" in returning.page


def test_a_mistyped_folder_starts_nothing(tmp_path, cli):
    Store(tmp_path / "park").close()
    outcome = cli("serve", tmp_path / "prak")
    assert outcome.status == 2 and "Did you mean" in outcome.err and not (tmp_path / "prak").exists()


@pytest.mark.parametrize("harm", [lambda data: b"", lambda data: data[:30_000], lambda data: b"text" * 99])
def test_a_damaged_backup_replaces_nothing(tmp_path, cli, harm):
    folder = shutil.copytree(RELEASED, tmp_path / "town")
    (tmp_path / "backup").write_bytes(harm(before := (folder / NAME).read_bytes()))
    outcome = cli("restore", tmp_path / "backup", folder)
    assert outcome.status == 2 and "Nothing was changed" in outcome.err
    assert (folder / NAME).read_bytes() == before


def test_a_store_of_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "town")
    queries = [
        "SELECT * FROM votes",
        "SELECT id, key, invited FROM people",
        "SELECT id, final, text, key, origin, status, author, at, agrees, disagrees, passes FROM statements",
        "SELECT * FROM endorsements",
        "SELECT * FROM invitations",
        "SELECT * FROM sqlite_sequence ORDER BY name",
    ]
    with closing(sqlite3.connect(folder / NAME)) as db, db:
        db.execute("UPDATE sqlite_sequence SET seq = seq + 5")
        db.execute("INSERT INTO endorsements VALUES (1, 2, 0)")
        db.execute("INSERT INTO invitations VALUES (1, 'token', 'key', 1)")
        db.execute("INSERT INTO answers VALUES (1, 'Aeg', 'Young')")  # Hidden when the typo was mended.
        before = [db.execute(query).fetchall() for query in queries]
        answers, token = (
            set(db.execute("SELECT * FROM answers")),
            db.execute("SELECT json_extract(json, '$.token') FROM settings").fetchone()[0],
        )
    for _ in range(2):
        with closing(Store(folder)) as store:
            assert [store.db.execute(query).fetchall() for query in queries] == before
            settings = read_settings(store.db)
            asked = {question.id: question for question in settings.questions}
            now = {
                (who, asked[q].text, asked[q].choices[c]) for (who, q), c in read_answers(store.db).items()
            }
            assert now == answers and (settings.question, settings.k, settings.token) == (
                "What next?",
                3,
                token,
            )


def test_phrases_of_format_1_keep_their_translations_and_gain_the_new_ones(tmp_path):
    old = (RELEASED / "phrases.toml").read_text("utf-8").replace('"Agree"', '"Sag \\"ja\\" 👍"')
    (tmp_path / "phrases.toml").write_text(old, "utf-8")
    assert phrases_in(tmp_path)("agree") == 'Sag "ja" 👍'
    kept, now = tomllib.loads(old), tomllib.loads((tmp_path / "phrases.toml").read_text("utf-8"))
    del kept["erase_confirm"], kept["slate_explained"], kept["no_camps"]  # They say something untrue.
    assert kept.items() < now.items() and now["format"] == 3 and "erase_keeps" in now
    assert any(path.read_text("utf-8") == old for path in tmp_path.rglob("phrases*"))


@pytest.mark.parametrize("number", [1, 2])
def test_an_earlier_default_gives_way_and_the_organisers_own_words_stay(tmp_path, number):
    earlier = tomllib.loads((RELEASED / "phrases.toml").read_text("utf-8"))["no_camps"]
    (file := tmp_path / "phrases.toml").write_text(f'format = {number}\nno_camps = "{earlier}"')
    assert phrases_in(tmp_path)("no_camps").startswith("No camps were found in these votes")
    assert "keine Lager gefunden" in phrases_in(tmp_path, open_language("de"))("no_camps")
    file.write_text(f'format = {number}\nno_camps = "No sides."')
    assert [phrases_in(tmp_path)("no_camps") for _ in range(2)] == ["No sides."] * 2


def test_a_hall_gets_the_address_of_the_real_network(monkeypatch):
    networks = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "169.254.3.3", "wlan0": "192.168.1.20"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=a)] for name, a in networks.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(networks, SimpleNamespace(isup=True)))
    assert link_for("0.0.0.0", 8000, None) == "http://192.168.1.20:8000/"
    assert not is_local(link_for("0.0.0.0", 8000, None))
    del addresses["wlan0"], addresses["docker0"]
    assert is_local(link_for("0.0.0.0", 8000, None)) and is_local("http://[::1]:80/")
