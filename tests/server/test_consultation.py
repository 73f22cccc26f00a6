"""A consultation from its first statement to its verdict, over HTTP."""

import csv
import io
import signal
import sqlite3
import zipfile
from collections import Counter
from html import unescape
from re import findall

import numpy as np
import pytest

import fairslate
from fairslate.analysis.verification.ballot import Ballot, BallotEntry
from fairslate.core.votes import Tally
from fairslate.server.records import Posting, SiteSettings, StoredVotes
from fairslate.server.refit import _verdict
from fairslate.server.standing import leaning_of
from tests.scripted_server import ScriptedServer
from tests.scripted_town import camp_of, camps
from tests.server.town import SEEDS, Server, opinion_of, seeds_file


def stored(server, query):
    with sqlite3.connect(server.folder / "consultation.sqlite") as db:
        return db.execute(query).fetchall()


def townspeople(server, n, votes=9):
    people = [server.visitor() for _ in range(n)]
    for number, (person, camp) in enumerate(zip(people, camps(n), strict=True)):
        person.opinion = opinion_of(camp, number)
        person.vote_on(votes, person.opinion)
    return people


def test_planted_camps_get_their_quota_and_the_export_and_final_round_agree(tmp_path, cli):
    with Server(tmp_path / "town", "--statements", seeds_file(tmp_path), "-k", 4) as server:
        organiser = server.organiser()
        organiser.configure(questions="Age | Young | Old")
        people = townspeople(server, 80)
        people[0].post("/you", q0="Old")
        organiser.wait_for("/organiser", "for 20 people")
        assert "Camps found" in organiser.page
        slate = findall(
            r'class="said" dir="auto">(.*?)</p>.*?(\d) seats?, for', organiser.page.replace("\n", "")
        )
        quota = Counter(trams=2, parks=1, libraries=1)
        assert Counter(camp_of(text) for text, seats in slate for _ in range(int(seats))) == quota

        own = unescape(people[2].get("/results").text).partition("Chosen to stand for you")[2]
        assert camp_of(own.partition("</p>")[0]) == "parks"
        assert (
            "You said that it does."
            in people[2].post("/endorse", statement=people[2].field("statement"), yes=1).text
        )

        (tmp_path / "export.zip").write_bytes(organiser.get("/organiser/export.zip").content)
        result = fairslate.run(fairslate.load(tmp_path / "export.zip"), 4)
        assert Counter(camp_of(each.text) for each in result.seating.seats) == quota and result.camps.found
        assert (result.n, result.scenario.m, result.scenario.source.title) == (80, 12, "What next?")
        with zipfile.ZipFile(tmp_path / "export.zip") as archive:
            lots = [row["by-lot"] for row in csv.DictReader(io.TextIOWrapper(archive.open("votes.csv")))]
        assert 0 < lots.count("1") < len(lots)
        assert b"What next?" in organiser.get("/organiser/report.html").content

        assert "The final round is" in organiser.post("/organiser/final-round", sure=1).text
        assert "Vote on" in people[0].get("/results").text
        people[0].post("/write", text="More parks would be lovely.")
        organiser.post("/organiser/moderate", approve=stored(server, "SELECT max(id) FROM statements")[0][0])
        for person in people[:40]:
            person.vote_on(20, person.opinion)
        organiser.wait_for("/organiser", "40 people voted on the whole slate")
        assert "written in" in organiser.page and "no group large enough" in people[0].get("/results").text
        zipfile.ZipFile(io.BytesIO(organiser.get("/organiser/final-round.zip").content)).extractall(
            tmp_path / "final"
        )
        verdict = cli("verify", tmp_path / "final", tmp_path / "final" / "votes.csv", "--json").json
        assert (verdict["decision"], verdict["n"]) == ("adopted", 40) and "Adopted" in organiser.get(
            "/organiser"
        ).text
        printed = server.stop()
    assert server.token not in printed and "Traceback" not in printed
    assert b"127.0.0.1" not in (server.folder / "consultation.sqlite").read_bytes()


def test_votes_count_once_and_survive_a_kill_until_their_owner_erases_them(tmp_path):
    with Server(tmp_path / "town", "--question", "What <b>next</b>?") as server:
        person, other, organiser = server.visitor(), server.visitor(), server.organiser()
        assert "What &lt;b&gt;next&lt;/b&gt;?" in person.page and "no statements yet" in person.page
        secret = "<script>alert(1)</script> zebras should graze"
        for _ in range(2):
            person.post("/write", text=secret)
        assert (
            not other.get("/").text.count("zebras") and "x" * 401 in other.post("/write", text="x" * 401).text
        )
        organiser.get("/organiser/statements")
        organiser.post("/organiser/moderate", approve=organiser.field("approve"))
        other.get("/")
        assert other.shown == secret and "<script>" not in other.page
        statement = other.field("statement")
        for _ in range(3):
            other.post("/vote", statement=statement, vote="disagree")
        assert stored(server, "SELECT agrees, disagrees FROM statements") == [(1, 1)]
        at = other.field("at")
        other.post("/undo", statement=statement, at=at)
        assert other.shown == secret
        other.vote("pass")
        other.post("/undo", statement=statement, at=at)

        links = server.links
        server.stop(signal.SIGKILL)
        server.start()
        assert server.links == links and "voted on 1 of 1" in other.get("/").text
        assert stored(server, "SELECT agrees, disagrees, passes FROM statements") == [(1, 0, 1)]
        assert "erased" in person.post("/erase", sure=1).text
        assert stored(server, "SELECT count(*) FROM people") == [(1,)] and not stored(
            server, "SELECT * FROM votes"
        )
    assert not any(b"zebras" in path.read_bytes() for path in server.folder.iterdir())


def test_the_organiser_pauses_hides_results_and_admits_by_invitation(tmp_path):
    (tmp_path / "town").mkdir()
    (tmp_path / "town" / "phrases.toml").write_text(
        'language = "de"\nagree = "Stimme zu"', encoding="utf-8-sig"
    )
    with Server(tmp_path / "town", "--statements", seeds_file(tmp_path)) as server:
        person, organiser = server.visitor(), server.organiser()
        assert 'lang="de"' in person.page and "Stimme zu" in person.page
        for status in ("paused", "closed"):
            organiser.post("/organiser/status", status=status)
            assert (
                person.post("/vote", statement=1, vote="agree").status_code == 403 and status in person.page
            )
        organiser.post("/organiser/status", status="open")
        organiser.configure(results="private", invited_only=1, review="after")
        assert "not made the results public" in person.get("/results").text
        assert person.post("/vote", statement=1, vote="agree").status_code == 403
        for _ in range(2):
            organiser.post("/organiser/invite", made=0, more=2)
        first, _ = (
            row["link"] for row in csv.DictReader(organiser.get("/organiser/invitations.csv").text.split())
        )
        assert person.post(first).status_code == 200 and server.visitor().post(first).status_code == 403
        assert "Others can now vote" in person.post("/write", text="Plant a forest.").text
        assert organiser.configure(k=99, description="Kept").status_code == 400 and "Kept" in organiser.page
        assert stored(server, "SELECT count(*) FROM votes") == [(1,)]


def test_a_finished_run_is_served_as_a_final_round(tmp_path, cli):
    result = cli("demo", "--out", tmp_path / "run", "--json").json
    with Server(tmp_path / "run") as server:
        person, seen = server.visitor(), []
        person.vote_on(100, lambda text: seen.append(text) or "agree")
        assert {entry["text"] for entry in result["slate"]} < set(seen)
        server.organiser().wait_for("/organiser", "Inconclusive: 1 person voted")


def test_a_models_drafts_are_marked_and_wait_for_approval(tmp_path):
    draft = "The town should open its libraries on Sundays."
    (tmp_path / "seeds.txt").write_text("\n".join(SEEDS[:8]))
    with (
        ScriptedServer(lambda call: f"Statement: {draft}") as model,
        Server(
            tmp_path / "town", "--statements", tmp_path / "seeds.txt", "-k", 3, *model.options, "--no-cache"
        ) as server,
    ):
        organiser, people = server.organiser(), townspeople(server, 40)
        organiser.wait_for("/organiser/statements?list=waiting", draft)
        assert draft not in people[0].get("/").text
        organiser.post("/organiser/moderate", approve=organiser.field("approve"))
        assert draft in people[0].get("/").text and "Written by a language model" in people[0].page


def test_a_late_statement_is_shown_more_until_it_can_compete(tmp_path):
    with Server(tmp_path / "town", "--statements", seeds_file(tmp_path), "-k", 4) as server:
        organiser = server.organiser()
        townspeople(server, 22, votes=12)
        organiser.post("/organiser/statements", text="Plant a forest.")
        organiser.wait_for("/organiser", "1 statement has too few votes")
        # By lot alone it would come first 8 times in 100, and with its trial 35.
        assert 18 <= sum(server.visitor().shown == "Plant a forest." for _ in range(100)) <= 55


@pytest.mark.parametrize(("bias", "alarms"), [(0, range(4)), (0.2, range(95, 101))])
def test_routed_votes_are_said_to_lean_only_when_they_do(bias, alarms):
    rng, statement, found = np.random.default_rng(0), np.repeat(np.arange(20), 100), 0
    for _ in range(100):
        by_lot = rng.random(2000) < 0.2
        agrees = rng.random(2000) < 0.2 + statement / 40 + bias * ~by_lot
        found += leaning_of(StoredVotes(np.arange(2000), statement, np.where(agrees, 1, -1), by_lot)).found
    assert found in alarms


def test_ballots_of_one_vote_adopt_nothing():
    entries = tuple(BallotEntry(id=str(id), text=f"Statement {id}") for id in (1, 2, 3))
    shown = [
        Posting(int(e.id), True, e.text, "organiser", "shown", None, e.id, 0, Tally(0, 0, 0)) for e in entries
    ]
    settings = SiteSettings(ballot=Ballot(k=3, statements=entries), seats=dict.fromkeys("123", 1))
    cast = StoredVotes(np.arange(22), np.arange(22) % 3 + 1, np.ones(22, int), np.zeros(22, bool))
    verdict = _verdict(settings, shown, cast)
    assert (verdict.decision, verdict.n) == ("inconclusive", 0)
