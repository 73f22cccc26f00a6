"""Acts in any order, through the real pages and store, against a dictionary of who voted how.

Set FAIRSLATE_EXAMPLES to try more orders.
"""

import io
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

import httpx
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import fairslate
from fairslate.analysis.verification.ballot import Ballot, BallotEntry
from fairslate.server import changes, downloads
from fairslate.server.backup import back_up
from tests.server.inline import InlineSite
from tests.server.town import rows_of

PEOPLE, PICKS = st.integers(0, 3), st.integers(0, 11)
VALUES = {"agree": 1, "disagree": -1, "pass": 0}
SEEDS = ["More trams.", "More parks."]


class Consultation(RuleBasedStateMachine):
    """`votes` is what should be stored, by browser and statement."""

    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.votes, self.aside, self.written, self.open, self.final = {}, set(), 0, True, False
        self.status, self.rounds, self.authors = {1: "shown", 2: "shown"}, {1: False, 2: False}, {}
        self.start()
        self.server.run(self.live.save(lambda db: changes.seed(db, SEEDS)))

    def start(self):
        self.server = InlineSite(self.folder, question="What next?")
        self.site, self.live = self.server.site, self.server.live

    def teardown(self):
        with self.scratch:
            self.server.close()

    def send(self, who, path, form=None):
        token = self.live.settings.token if who == "organiser" else str(who) * 32
        cookie = {"cookie": f"{self.site.cookie}{'-organiser' * (who == 'organiser')}={token}"}
        data = form and {"csrf": self.site.signature(token), **form}
        request = httpx.Request(
            "POST" if form else "GET", self.site.url + path[1:], data=data, headers=cookie
        )
        return self.server.handle_request(request)

    def post(self, who, path, **form):
        """Sends the form twice, as a double tap may, and says whether it was taken."""
        first, _ = (self.send(who, path, form) for _ in range(2))
        return first.status_code == 303

    def ids(self):
        stored = dict(self.live.store.db.execute("SELECT key, id FROM people"))
        return {stored[key]: who for who in range(4) if (key := changes.key_of(str(who) * 32)) in stored}

    def pick(self, number):
        return sorted(self.status)[number % len(self.status)]

    def showing(self, id):
        return self.status[id] == "shown" and self.rounds[id] == self.final

    @initialize(review=st.sampled_from(["before", "after"]))
    def choose_review(self, review):
        self.review = review
        assert self.post("organiser", "/organiser/settings", review=review)

    @rule(who=PEOPLE, picks=st.lists(PICKS, min_size=1, max_size=4), vote=st.sampled_from(list(VALUES)))
    def vote(self, who, picks, vote):
        for id in map(self.pick, picks):
            taken = self.post(who, "/vote", statement=id, vote=vote)
            assert taken == (self.open and self.showing(id))
            if taken:
                self.votes[who, id] = VALUES[vote]

    @rule(who=PEOPLE)
    def undo(self, who):
        page = self.send(who, "/").text
        if last := re.search(r'name="statement" value="(\d+)">\s*<input[^>]*name="at" value="(\d+)"', page):
            assert self.post(who, "/undo", statement=last[1], at=last[2])
            del self.votes[who, int(last[1])]

    @precondition(lambda self: self.written < 8)
    @rule(who=PEOPLE, readers=st.sets(PEOPLE))
    def write(self, who, readers):
        self.written += 1
        assert self.post(who, "/write", text=f"Plan {self.written}") == self.open
        if self.open:
            id = max(self.live.postings)
            self.status[id] = "shown" if self.review == "after" else "waiting"
            self.rounds[id], self.authors[id], self.votes[who, id] = self.final, who, 1
            for reader in readers:
                self.vote(reader, [-1], "disagree")

    @rule(pick=PICKS, status=st.sampled_from(["shown", "rejected"]))
    def moderate(self, pick, status):
        id = self.pick(pick)
        taken = self.post("organiser", "/organiser/moderate", was=self.status[id], **{status: id})
        assert taken == (self.rounds[id] == self.final and not self.live.postings[id].ballot_id)
        if taken:
            self.status[id] = status

    @rule(id=st.sampled_from([1, 2]))
    def reword(self, id):
        was = self.live.postings[id].text
        assert self.post("organiser", f"/organiser/reword?id={id}", was=was, text=f"{was}!") != self.final

    @rule(who=PEOPLE)
    def erase(self, who):
        assert self.post(who, "/erase", sure=1)
        self.votes = {pair: value for pair, value in self.votes.items() if pair[0] != who}
        self.aside.discard(who)
        for id in [id for id, author in self.authors.items() if author == who]:
            del self.authors[id]
            if not any(voted_on == id for _, voted_on in self.votes):
                del self.status[id]

    @rule(who=PEOPLE)
    def set_aside_or_bring_back(self, who):
        for id in [id for id, each in self.ids().items() if each == who]:
            act = "bring-back" if who in self.aside else "set-aside"
            assert self.post("organiser", f"/organiser/{act}", people=id, bloc=id)
            self.aside ^= {who}

    @rule(status=st.sampled_from(["open", "open", "open", "paused", "closed"]))
    def set_status(self, status):
        assert self.post("organiser", "/organiser/status", status=status)
        self.open = status == "open"

    @rule(from_backup=st.booleans())
    def restart(self, from_backup):
        (backup := self.folder / "backup").write_bytes(back_up(self.live.store.path))
        self.server.close()
        if from_backup:
            fairslate.restore(backup, self.folder)
        self.start()

    @precondition(lambda self: not self.final and len(self.votes) > 4)
    @rule()
    def start_final_round(self):
        entries = tuple(BallotEntry(id=str(id), text=self.live.postings[id].text) for id in (1, 2))
        self.server.run(
            self.live.save(lambda db: changes.start_final_round(db, Ballot(k=2, statements=entries)))
        )
        self.final = self.open = True
        self.status |= dict.fromkeys(sorted(self.live.postings)[-2:], "shown")
        self.rounds = {id: self.rounds.get(id, True) or self.status[id] == "waiting" for id in self.status}

    @invariant()
    def every_vote_is_as_its_owner_left_it(self):
        who, stored = self.ids(), self.live.store.db.execute("SELECT person, statement, value FROM votes")
        assert {(who[person], id): value for person, id, value in stored} == self.votes
        assert {id: posting.status for id, posting in self.live.postings.items()} == self.status

    @invariant()
    def the_sites_counts_equal_a_recount_of_its_export(self):
        path = self.live.store.path
        if self.final:
            rows = rows_of(io.BytesIO(downloads.final_round(path)), "votes.csv")
            cast = [(row["participant"], row["statement"], VALUES[row["vote"]]) for row in rows]
        else:
            rows = rows_of(io.BytesIO(downloads.export(path, False)), "votes.csv")
            cast = [(row["voter-id"], row["comment-id"], int(row["vote"])) for row in rows]
        assert len(cast) == sum(self.showing(id) and who not in self.aside for who, id in self.votes)
        figures = re.findall(r"<li><b>(\d+)</b>", self.send("organiser", "/organiser").text)
        assert figures[:2] == [str(len({person for person, _, _ in cast})), str(len(cast))]
        counts = Counter((name, value) for _, name, value in cast)
        recounted = [tuple(str(counts[name, v]) for v in VALUES.values()) for name in {n for n, _ in counts}]
        listing = self.send("organiser", "/organiser/statements?list=shown").text
        tallies = re.findall(r"Real votes: (\d+) agree, (\d+) disagree, (\d+) pass", listing)
        assert sorted(tally for tally in tallies if tally != ("0", "0", "0")) == sorted(recounted)


TestConsultation = Consultation.TestCase
TestConsultation.settings = settings(
    max_examples=int(os.environ.get("FAIRSLATE_EXAMPLES", 12)),
    stateful_step_count=30,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
