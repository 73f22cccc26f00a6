"""The two queries, with a writer to propose statements and a panel of proxies to judge them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Protocol

import numpy as np

from fairslate.core.arrays import Floats, Group
from fairslate.core.errors import ModelError
from fairslate.core.pool import evenly
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.oracles.exact import ExactOracle
from fairslate.oracles.generative.drafts import Draft
from fairslate.oracles.generative.growing_pool import GrowingPool
from fairslate.oracles.generative.halving import best_first
from fairslate.oracles.generative.panel import Panel
from fairslate.oracles.generative.parts import cohesive_parts
from fairslate.oracles.generative.repeats import Repeats, spelling
from fairslate.oracles.generative.shortlist import shortlist
from fairslate.oracles.proxies.entailment import EntailmentProxy
from fairslate.oracles.proxies.excerpts import Relevance

#: Statements that say the same must also differ by no more than this in people's chances, on average.
SAME_PEOPLE = 0.2
NEIGHBOURS = 3
#: A group smaller than this has fewer views to put into words, and gets fewer candidates in proportion.
FULL_GROUP = 32
_SHORTLISTED_ON = 1000


class Writer(Protocol):
    def write(
        self, parts: Sequence[Group], avoid: Sequence[str] = (), rejected: Sequence[str] = ()
    ) -> list[Draft]:
        """A draft for each part, whose first people are a fair sample of it. None may repeat `avoid`."""
        ...

    def write_slate(self, group: Group, k: int) -> list[Draft]:
        """Up to k drafts that together represent the group."""
        ...


@dataclass(eq=False)
class ModelOracle:
    """Each generative query adds the best new statements to a pool, and answers exactly from that pool.

    So existing statements always compete, and no statement wins on the writer's word: only the
    proxies' approval seats it. `own` participants' statements are tried a query, where none has votes.
    The writer is asked up to `tries` times a query, while all that it writes repeats an excluded statement.
    With `thin` off, every candidate is fully scored. With `enforce` off, exclusion rests on the prompt.
    A `reader` picks the more promising half of the drafts by their text, before any proxy is asked.
    """

    scenario: Scenario
    writer: Writer
    panel: Panel
    growing: GrowingPool
    relevance: Relevance
    repeats: Repeats
    positions: Floats
    rng: np.random.Generator
    candidates: int = 6
    tries: int = 3
    own: int = 0
    max_words: int = 50
    thin: bool = True
    enforce: bool = True
    reader: EntailmentProxy | None = None
    written: list[Statement] = field(default_factory=list)
    rejected: list[Statement] = field(default_factory=list)
    _queries: set[tuple[bytes, tuple[Statement, ...], int | None]] = field(default_factory=set)

    def approval(self, statement: Statement, participants: Group) -> Floats:
        if statement.id not in self.growing.pool.columns:
            self.growing.add(self.panel.score(statement))
        return ExactOracle(self.growing.pool).approval(statement, participants)

    def generate(
        self, participants: Group, excluded: Sequence[Statement] = (), rank: int | None = None
    ) -> Statement | None:
        query = (participants.tobytes(), tuple(excluded), rank)
        if self.panel.calibration.verdict != "no say" and query not in self._queries and len(participants):
            self._queries.add(query)
            theirs = self._own(participants, excluded, rank)
            if not self.growing.pool.m:
                # The first approvals show people's sides, and so whom the writer should see together.
                self._admit_best(theirs, participants, excluded, rank, [])
                theirs = []
            self.write_for(participants, excluded, rank, theirs)
        return self._best(participants, excluded, rank)

    def write_for(
        self,
        group: Group,
        excluded: Sequence[Statement] = (),
        rank: int | None = None,
        theirs: Sequence[Statement] = (),
    ) -> Statement | None:
        """The best new statement for a group, now in the pool, or None if the writer only repeats itself.

        `theirs` are judged in the same calls as the drafts, and the best of them joins the pool too.
        """
        taken, turned_down = self._taken(excluded), list[str]()
        for _ in range(self.tries):
            drafts = self.writer.write(
                self._parts(group, excluded, rank), taken, turned_down[-self.candidates :]
            )
            new = self.statements_of(drafts)
            repeated = self._repeating(new, taken)
            fresh = [each for each in new if each not in repeated]
            winner, theirs = self._admit_best(fresh, group, excluded, rank, repeated, theirs), ()
            self.rejected += repeated
            turned_down += [each.text for each in repeated]
            if winner or not repeated:
                return winner
        return None

    def write_slate(self, group: Group, k: int) -> list[Statement]:
        if self.panel.calibration.verdict == "no say":
            raise ModelError(
                "The judge predicts held-out votes no better than chance, so a written slate cannot be "
                "assessed. Name a better one with [[--judge]]."
            )
        return self.statements_of(self.writer.write_slate(self.rng.permutation(group), k))

    def statements_of(self, drafts: Sequence[Draft]) -> list[Statement]:
        """Drafts with ids of their own. A copy of a participant's words is not passed off as generated."""
        scenario = self.scenario
        theirs = [*scenario.statements, *(each.statement for each in scenario.set_aside)]
        known = {spelling(each.text): each for each in (*self.written, *theirs)}
        used = {each.id for each in (*self.written, *theirs)}
        free = (name for number in count(1) if (name := f"g{number}") not in used)
        found = []
        for draft in drafts:
            if (key := spelling(draft.text)) not in known:
                known[key] = Statement(next(free), draft.text, "generated", sources=draft.sources)
                self.written.append(known[key])
            if known[key].origin == "generated" or known[key].id in scenario.columns:
                found.append(known[key])
        return list(dict.fromkeys(found))

    def _best(self, group: Group, excluded: Sequence[Statement], rank: int | None) -> Statement | None:
        return ExactOracle(self.growing.pool).generate(group, excluded, rank) if self.growing.pool.m else None

    def _taken(self, excluded: Sequence[Statement]) -> list[str]:
        struck = [each.statement for each in self.scenario.set_aside if each.reason == "excluded"]
        return list(dict.fromkeys(each.text for each in (*excluded, *struck)))

    def _repeating(self, statements: Sequence[Statement], taken: Sequence[str]) -> list[Statement]:
        if not self.enforce:
            return []
        found = self.repeats.among([each.text for each in statements], taken)
        return [each for each, others in zip(statements, found, strict=True) if others]

    def _own(self, group: Group, excluded: Sequence[Statement], rank: int | None) -> list[Statement]:
        if not self.own:
            return []
        wanted = self._for_size(self.own, group)
        parts = cohesive_parts(group, self._positions(), wanted, self._share(group, rank), self.rng)
        theirs = shortlist(self.scenario, parts, self.growing.pool, self.relevance, self.max_words)
        repeated = self._repeating(theirs, self._taken(excluded))
        return [each for each in theirs if each not in repeated]

    def _for_size(self, candidates: int, group: Group) -> int:
        scaled = max(3, round(candidates * len(group) / FULL_GROUP))
        return min(candidates, scaled) if self.thin else candidates

    def _parts(self, group: Group, excluded: Sequence[Statement], rank: int | None) -> list[Group]:
        """The keenest supporters of the best statement so far, the whole group, and then clusters."""
        share, parts = self._share(group, rank), [self.rng.permutation(group)]
        best = self._best(group, excluded, rank)
        if best is not None and best not in excluded and self.candidates > 1:
            keenest = np.argsort(-self.approval(best, group), kind="stable")[
                : max(1, round(share * len(group)))
            ]
            parts.insert(0, self.rng.permutation(group[keenest]))
        clusters = self._for_size(self.candidates, group) - len(parts)
        return parts + cohesive_parts(group, self._positions(), clusters, share, self.rng)

    @staticmethod
    def _share(group: Group, rank: int | None) -> float:
        """The size of a part. It stays below the whole even for the last seat, whose people may be mixed."""
        return 0.4 if rank is None else min(0.5, rank / len(group))

    def _positions(self) -> Floats:
        if self.panel.extrapolator or not self.growing.pool.m:
            return self.positions
        # Approvals show the side that people take, which their words alone do not.
        known = self.growing.pool.chances(np.arange(self.growing.pool.m)[-50:]).T
        return np.hstack([self.positions / 2, (known - known.mean(axis=0)) * 4 / np.sqrt(known.shape[1])])

    def _admit_best(
        self,
        candidates: Sequence[Statement],
        group: Group,
        excluded: Sequence[Statement],
        rank: int | None,
        repeated: list[Statement],
        theirs: Sequence[Statement] = (),
    ) -> Statement | None:
        """Score the winner on everyone. If its supporters show it to be a repeat, note it in `repeated`."""
        old = [each for each in candidates if each.id in self.growing.pool.columns]
        new = self._shortlist([each for each in candidates if each not in old], group, rank)
        field = list(dict.fromkeys([*theirs, *new]))
        if not self.thin:
            self.panel.ask(field, np.arange(self.panel.n))
        field = best_first(field, group, rank, self.panel, self.rng)
        ranked, rivals = [each for each in field if each in new], [each for each in field if each not in new]
        admitted = rivals[:1] + ranked[:1] if self.thin else rivals + ranked
        if rivals:
            self.panel.ask(admitted, np.arange(self.panel.n))
        for statement in admitted:
            self.admit(statement)
        pool = self.growing.pool
        for statement in ranked[:1] + old:
            twins = {pool.statements[twin] for twin in pool.twins(pool.columns[statement.id])}
            if not self.enforce or twins.isdisjoint(excluded):
                return statement
            repeated.append(statement)
        return None

    def _shortlist(self, drafts: list[Statement], group: Group, rank: int | None) -> list[Statement]:
        if self.reader is None or not self.thin or len(drafts) < 2:
            return drafts
        sample = group[evenly(len(group), _SHORTLISTED_ON)]
        chances = np.sort(self.reader.predict(self.reader.place(drafts), sample), axis=1)
        keenest = len(sample) if rank is None else max(1, rank * len(sample) // len(group))
        order = np.argsort(-chances[:, -keenest:].mean(axis=1), kind="stable")
        return [drafts[place] for place in order[: -(-len(drafts) // 2)]]

    def admit(self, statement: Statement) -> None:
        """Score a statement on a fresh panel and add it to the pool, unless it is there already."""
        if statement.id in self.growing.pool.columns:
            return
        scored, pool = self.panel.score(statement), self.growing.pool
        same: list[str] = []
        if pool.m and self.enforce:
            sample = np.arange(0, pool.n, 1 + pool.n // 500)
            gaps = np.abs(pool.chances(np.arange(pool.m), sample) - scored.chances[sample]).mean(axis=1)
            near = [pool.statements[column] for column in np.flatnonzero(gaps <= SAME_PEOPLE).tolist()]
            (texts,) = self.repeats.among([statement.text], (each.text for each in near), NEIGHBOURS)
            same = [each.id for each in near if each.text in texts]
        self.growing.add(scored, same)
