"""A consultation from its first statement to its verdict, over HTTP."""

import csv
import signal
from collections import Counter
from html import unescape

import numpy as np

import fairslate
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import Votes
from fairslate.server.closing import read_closed_page
from fairslate.server.records import StoredVotes
from fairslate.server.standing import place_people, standing_of
from tests.scripted_server import ScriptedServer
from tests.scripted_town import camp_of
from tests.server.inline import InlineSite
from tests.server.town import SEEDS, Server, opinions, rows_of, seeds_file, slate_on, townspeople


def test_planted_camps_get_their_quota_and_the_export_and_final_round_agree(tmp_path, cli):
    with InlineSite(tmp_path / "town", statements=seeds_file(tmp_path), k=4) as server:
        organiser = server.organiser()
        organiser.configure(question="What next?", questions="Age | Young | Old")
        people = townspeople(server, 80)
        people[0].post("/you", **{"question-1": 3})
        server.count()
        assert "for 20 people" in organiser.get("/organiser").text and "Camps found" in organiser.page
        quota = Counter(trams=2, parks=1, libraries=1)
        assert Counter(camp_of(text) for text in Counter(slate_on(organiser.page)).elements()) == quota

        own = unescape(people[2].get("/results").text).partition("stand for you")[2]
        assert camp_of(own.partition("</p>")[0]) == "parks"
        assert (
            "You said that it does."
            in people[2].post("/endorse", statement=people[2].field("statement"), yes=1).text
        )

        assert "agreed.\nAsked whether it stands for them, 1 said yes" in organiser.get("/organiser").text
        organiser.post("/organiser/status", status="paused")
        result = fairslate.run(fairslate.load(organiser.download("export.zip", tmp_path)), 4)
        assert {entry.text: entry.seats for entry in result.slate} == slate_on(
            organiser.get("/organiser").text
        )
        assert rows_of(tmp_path / "export.zip", "participants.csv")[0] == {"voter-id": "1", "Age": "Old"}
        assert (result.n, result.scenario.m, result.scenario.source.title) == (80, 12, "What next?")
        lots = [row["by-lot"] for row in rows_of(tmp_path / "export.zip", "votes.csv")]
        assert 0 < lots.count("1") < len(lots)

        assert "The final round is" in organiser.post("/organiser/final-round", sure=1).text
        assert "Vote on" in people[0].get("/results").text
        people[0].post("/write", text="More parks would be lovely.")
        organiser.approve_first()
        for person in people[:40]:
            person.vote_on(20, person.opinion)
        server.count()
        assert "40 people voted on the whole slate" in organiser.get("/organiser").text
        assert "written in" in organiser.page
        assert "no group large enough" in people[0].get("/results").text
        assert "The verdict may change" in people[0].page
        verdict = cli("verify", organiser.download("final-round.zip", tmp_path), "--json").json
        assert (verdict["decision"], verdict["n"]) == ("adopted", 40)
        assert "Adopted" in organiser.get("/organiser").text


def test_a_bloc_that_turns_the_verdict_is_shown_and_can_be_set_aside(tmp_path):
    with InlineSite(tmp_path / "town", statements=seeds_file(tmp_path), k=4) as server:
        organiser, honest = server.organiser(), opinions(40)
        server.vote_on_all(honest)
        organiser.post("/organiser/final-round", sure=1)
        backed = [each.text for each in server.live.settings.ballot.statements if each.role != "slate"][::2]
        server.vote_on_all(honest + [lambda text: "agree" if text in backed else "disagree"] * 20)
        server.count()
        assert "Rejected: 60 people" in organiser.get("/organiser").text
        assert "20 people voted almost identically" in organiser.page
        assert organiser.field("people").split() == [str(id) for id in range(41, 61)]
        organiser.post("/organiser/set-aside", people=organiser.field("people"))
        server.count()
        assert "40 people voted on the whole slate, and no group" in organiser.get("/organiser").text
        assert "Bring these 20 back" in organiser.page


def test_the_report_is_in_the_language_of_the_pages_which_is_remembered(tmp_path):
    with InlineSite(tmp_path / "town", statements=seeds_file(tmp_path), k=2, language="de") as server:
        server.vote_on_all(opinions(8))
        server.organiser().post("/organiser/set-aside", people=1)
    with InlineSite(tmp_path / "town") as server:
        organiser = server.organiser()
        assert "Stimme zu" in server.visitor().page
        reports = [organiser.get("/organiser/report.html").text]
        organiser.post("/organiser/status", status="closed")
        server.count()
        reports.append(read_closed_page(server.live.store.db, "report").decode())
        assert all('<html lang="de"' in each and "die nicht zählen: 1." in each for each in reports)
    with InlineSite(tmp_path / "town", language="none") as server:
        assert "This consultation is closed" in server.visitor().page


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
        organiser.approve_first()
        other.get("/")
        assert other.shown == secret and "<script>" not in other.page
        statement = other.field("statement")
        for _ in range(3):
            other.post("/vote", statement=statement, vote="disagree")
        assert server.stored("SELECT agrees, disagrees FROM statements") == [(1, 1)]
        at = other.field("at")
        other.post("/undo", statement=statement, at=at)
        assert other.shown == secret
        other.vote("pass")
        other.post("/undo", statement=statement, at=at)

        links = server.links
        server.stop(signal.SIGKILL)
        server.start()
        assert server.links == links and "voted on 1 of 1" in other.get("/").text
        assert server.stored("SELECT agrees, disagrees, passes FROM statements") == [(1, 0, 1)]
        assert "erased" in person.post("/erase", sure=1, withdraw=1).text
        assert server.stored("SELECT author, agrees, passes FROM statements") == [(None, 0, 1)]
        assert "asked you to withdraw 1 statement" in organiser.get("/organiser").text
        assert "zebras" not in organiser.post("/organiser/withdraw", statement=statement, sure=1).text
        assert server.stored("SELECT person, value FROM votes") == [(2, 0)]
        printed = server.stop()
    assert server.token not in printed and "Traceback" not in printed
    # The only address in the store is the one that the server listens on.
    assert (server.folder / "consultation.sqlite").read_bytes().count(b"127.0.0.1") == 1
    assert not any(b"zebras" in path.read_bytes() for path in server.folder.iterdir())


def test_the_organiser_pauses_hides_results_and_admits_by_invitation(tmp_path):
    (tmp_path / "town").mkdir()
    (tmp_path / "town" / "phrases.toml").write_text(
        'language = "de"\nagree = "Stimme zu"', encoding="utf-8-sig"
    )
    with InlineSite(tmp_path / "town", statements=seeds_file(tmp_path)) as server:
        person = server.visitor()
        assert 'lang="de"' in person.page and "Stimme zu" in person.page
    (tmp_path / "town" / "phrases.toml").unlink()
    with InlineSite(tmp_path / "town") as server:
        person, organiser = server.visitor(), server.organiser()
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
        assert server.stored("SELECT count(*) FROM votes") == [(1,)]


def test_going_back_does_not_say_again_what_has_since_been_undone(tmp_path):
    with InlineSite(tmp_path / "town", statements=seeds_file(tmp_path)) as server:
        person, organiser = server.visitor(), server.organiser()
        person.post("/vote", statement=1, vote="agree")
        undone = person.post("/undo", statement=1, at=person.field("at"))
        person.get("/")
        person.vote("pass")
        assert "taken back" in undone.text and "taken back" not in person.get(undone.url).text

        rejected = organiser.post("/organiser/moderate", was="shown", rejected=2)
        organiser.post("/organiser/moderate", was="rejected", shown=2)
        assert "Rejected: " in rejected.text and "Rejected: " not in organiser.get(rejected.url).text
        first, second = (organiser.post("/organiser/statements", text="Plant a forest.") for _ in range(2))
        assert "Added 1 new statement" in first.text and "None was added twice" in second.text


def test_a_finished_run_is_served_as_a_final_round(tmp_path, cli):
    result = cli("demo", "--out", tmp_path / "run", "--json").json
    with InlineSite(tmp_path / "run") as server:
        person, seen = server.visitor(), []
        person.vote_on(100, lambda text: seen.append(text) or "agree")
        assert {entry["text"] for entry in result["slate"]} < set(seen)
        server.count()
        assert "Inconclusive: 1 person voted" in server.organiser().page


def test_a_models_drafts_are_marked_and_wait_for_approval(tmp_path):
    draft = "The town should open its libraries on Sundays."
    (tmp_path / "seeds.txt").write_text("\n".join(SEEDS[:8]))
    with InlineSite(tmp_path / "town", statements=tmp_path / "seeds.txt", k=3) as site:
        site.vote_on_all(opinions(40))
    with (
        ScriptedServer(lambda call: f"Statement: {draft}") as model,
        Server(site.folder, *model.options, "--no-cache") as server,
    ):
        organiser, person = server.organiser(), server.visitor()
        person.vote_on(8, lambda text: "pass")
        organiser.wait_for("/organiser/statements?list=waiting", draft)
        assert draft not in person.get("/").text
        organiser.approve_first()
        assert draft in person.get("/").text and "Written by a language model" in person.page
        organiser.wait_for("/organiser", "1 statement has too few votes")


def test_a_late_statement_is_shown_more_until_it_can_compete(tmp_path):
    with InlineSite(tmp_path / "town", statements=seeds_file(tmp_path), k=4) as server:
        organiser = server.organiser()
        server.vote_on_all(opinions(22))
        organiser.post("/organiser/statements", text="Plant a forest.")
        server.count()
        assert "1 statement has too few votes" in organiser.get("/organiser").text
        # By lot alone it would come first 8 times in 100, and with its trial 35.
        assert 18 <= sum(server.visitor().shown == "Plant a forest." for _ in range(100)) <= 55


def test_the_live_audit_quotes_the_statement_that_was_passed_over():
    texts = {"4": "More trams.", "7": "Cheaper fares.", "9": "More parks."}
    votes = Votes.from_matrix([[1, 1, -1]] * 10 + [[-1, -1, 1]] * 10)
    people, statements = list(map(str, range(1, 21))), [Statement(*pair) for pair in texts.items()]
    result = fairslate.run(Scenario(people, statements, votes=votes), 2, pin=["4", "7"])
    nothing = np.empty(0, int)
    checks = standing_of(result, StoredVotes(nothing, nothing, nothing, nothing.astype(bool))).checks
    assert checks[0].holds is False and "10 people agree with “More parks.”" in checks[0].answer
    assert set(list(place_people(result).values())[10:]) == {None}
