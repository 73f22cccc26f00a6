"""A moderator who runs a consultation: takes statements in, routes them, and publishes a slate a round."""

from collections.abc import Sequence
from dataclasses import replace

import mesa
import numpy as np

from fairslate.agents.belief import Belief, VoteReader
from fairslate.agents.moderator import Moderator
from fairslate.agents.procedure import Procedure
from fairslate.agents.record import PublicRecord
from fairslate.agents.revision import Outcome, Revision, decide_revisions, weakest_seats
from fairslate.agents.routing import Routing
from fairslate.core.arrays import Group
from fairslate.core.errors import InputError
from fairslate.core.queries import APPROVES, ApprovalOracle, GenerativeOracle
from fairslate.core.statement import Statement
from fairslate.core.votes import UNSEEN
from fairslate.oracles.exact import ExactOracle


class ActingModerator(Moderator):
    """Decides from `record` alone. Override `admit`, `generate`, `route`, `publish` or `seats_to_revise`."""

    def __init__(
        self,
        model: mesa.Model,
        procedure: Procedure,
        record: PublicRecord,
        reading: VoteReader,
        routing: Routing,
    ) -> None:
        super().__init__(model, procedure)
        self.record, self.reading, self.routing = record, reading, routing
        self.belief: Belief | None = None
        self.approval_queries = self.generative_queries = 0

    def admit(self, texts: Sequence[str]) -> Sequence[int]:
        """The positions of the submitted texts, in the order of posting. The intake cuts the list short."""
        return self.model.rng.permutation(len(texts)).tolist()

    def generate(
        self, people: Group, count: int, approval: ApprovalOracle, generation: GenerativeOracle
    ) -> list[Statement]:
        """Up to `count` new statements, each for those of `people` who seem to have the least so far."""
        served = np.zeros(len(self.record.votes), np.intp)
        if self.belief is not None:
            served[self.belief.voters] = (self.belief.chances[self.belief.seats] >= 0.5).any(axis=0)
        written: list[Statement] = []
        for _ in range(count if len(people) else 0):
            self.generative_queries += 1
            group = people[served[people] == served[people].min()]
            if (statement := generation.generate(group, tuple(written))) is None:
                break
            written.append(statement)
            if len(written) < count:
                self.approval_queries += len(people)
                served[people] += approval.approval(statement, people) >= APPROVES
        return written

    def route(self, people: Group, attention: int) -> Sequence[Sequence[int]]:
        """For each account, the numbers of up to `attention` statements that it has not voted on."""
        seen = self.record.votes[people] != UNSEEN
        if not seen.size:
            return [[] for _ in people]
        priority = np.asarray(self.routing(self.record, self.belief, people, attention, self.model.rng))
        if priority.shape != seen.shape:
            raise InputError(
                f"moderator.routing must give priorities as people × statements, {seen.shape}, "
                f"not {priority.shape}."
            )
        count = min(attention, seen.shape[1])
        shown = np.argpartition(np.where(seen, np.inf, -priority.astype(np.float32)), count - 1)[:, :count]
        shown.sort()
        fresh = ~np.take_along_axis(seen, shown, axis=1)
        routes = shown.tolist()
        for person in np.flatnonzero(~fresh.all(axis=1)):
            routes[person] = shown[person, fresh[person]].tolist()
        return routes

    def publish(self) -> None:
        """Run the process on what the votes so far suggest. With too few votes, there is no slate yet."""
        voters = self.record.voters()
        if len(voters) < self.procedure.k:
            return
        read = self.reading(self.record.statements, self.record.votes_of(voters), voters)
        if read is None:
            return
        chances, pool = read
        self.begin(pool.n, ExactOracle(pool), ExactOracle(pool), pool)
        while self.slate is None:
            self.step()
        self.belief = Belief(voters, chances, pool, self.slate)
        self.approval_queries += self.queries.approval_queries
        self.generative_queries += self.queries.generative_queries

    def seats_to_revise(self, people: Group, count: int) -> list[Revision]:
        """Up to `count` seats, the weakest first. Their members are the accounts among `people`."""
        if (belief := self.belief) is None or not belief.seats:
            return []
        seats = weakest_seats(belief.slate, belief.pool, self.model.rng)
        accounts = [belief.voters[each.members] for each in seats]
        seats = [
            replace(each, members=own[np.isin(own, people)])
            for each, own in zip(seats, accounts, strict=True)
        ]
        return [each for each in seats if len(each.members)][:count]

    def settle_revisions(self, attempts: Sequence[Revision]) -> list[Revision]:
        """Read the votes on some revisions, seat those that win, and return each with its outcome."""
        if (belief := self.belief) is None or not any(each.statement for each in attempts):
            return list(attempts)
        read = self.reading(self.record.statements, self.record.votes_of(belief.voters), belief.voters)
        assert read is not None
        row = np.zeros(len(self.record.votes), np.intp)
        row[belief.voters] = np.arange(len(belief.voters))
        attempts = [replace(each, members=row[each.members]) for each in attempts]
        slate, decided = decide_revisions(attempts, belief.slate, read[1], self.procedure.rule.promises)
        if any(each.outcome is Outcome.SEATED for each in decided):
            self.slate, self.belief = slate, Belief(belief.voters, *read, slate)
        return [replace(each, members=belief.voters[each.members]) for each in decided]
