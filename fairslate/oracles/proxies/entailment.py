"""Predict votes on statements that few people or none have seen, from the voted statements nearest them.

An entailment model says whether a new statement and each of its neighbours follow from each other, or clash.
Their vectors in the vote model, and each person's surprising votes on them, are carried over by that. So a
statement costs the same few judgements however many people there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.errors import InputError
from fairslate.core.persona import Shown
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, Votes
from fairslate.models import CostEstimate, ModelSettings, Request
from fairslate.models.embeddings import Embedder
from fairslate.models.entailment import LOCAL_JUDGE, EntailmentModel
from fairslate.oracles.proxies import ApprovalQuestion, ProxyContext
from fairslate.oracles.proxies.forecast import Forecast
from fairslate.oracles.proxies.votes.factorisation import Gaussians, damping, logistic, prior_of, solve
from fairslate.oracles.proxies.votes.pools import model_of, require_votes, with_new_statements
from fairslate.oracles.proxies.votes.vote_model import VoteModel
from fairslate.oracles.proxies.word_judge import HYPOTHESIS_WORDS, entailment_lean, entailment_request
from fairslate.text.sentences import first_words

NEIGHBOURS = 12
#: A neighbour weighs its cubed cosine, times this plus how far the two lean to entailment, from -1 to 1.
SAME_TOPIC = 0.6
#: How far a statement is moved towards the views of whoever wrote it.
AUTHOR = 0.3
#: The log odds that a wholly surprising vote on every neighbour adds.
SURPRISE = 3.0
_STEPS = 8


@dataclass(frozen=True, eq=False)
class Placement:
    """New statements' vectors, and `carried`: their weights on the voted statements' surprises."""

    vectors: Gaussians
    carried: sparse.csr_array


class EntailmentProxy:
    """For statements with enough votes it is the vote model. It also reads the text of any other."""

    def __init__(self, context: ProxyContext) -> None:
        require_votes(context.scenario)
        if not all(statement.text for statement in context.scenario.statements):
            raise InputError("The proxy 'entailment' reads statements, and some of these have no text.")
        self._context, self._scenario = context, context.scenario
        self._embed = context.scenario.embed or Embedder()

    @cached_property
    def model(self) -> VoteModel:
        model = model_of(self._scenario, shown=Shown(self._context.persona))
        assert model is not None
        return model

    @cached_property
    def _rows(self) -> dict[str | None, int]:
        return {who: row for row, who in enumerate(self._scenario.participants)}

    def place(self, statements: Sequence[Statement]) -> Placement:
        """Where the statements lie, by their text and their author."""
        nearest, cosines = self._neighbours(statements)
        opened = self._context.reader
        client = opened() if opened else ModelSettings().client_for(EntailmentModel(LOCAL_JUDGE))
        replies = client.ask_many(self._requests(statements, nearest), label="Reading the new statements")
        leans = np.nan_to_num(entailment_lean(replies)).reshape(*nearest.shape, 2).mean(axis=2)
        weights = cosines**3 * (SAME_TOPIC + np.tanh(leans / 4))
        weights /= (
            np.abs(weights).sum(axis=1, keepdims=True) + 0.01
        )  # With no near neighbour, little is known.
        known = self.model.statements[: self._scenario.m]
        usual, spread = prior_of(known)
        means = usual + np.einsum("sj,sjd->sd", weights, known.mean[nearest] - usual)
        for row, statement in enumerate(statements):
            if not statement.seeded and statement.author in self._rows:
                means[row, :-1] += (
                    AUTHOR
                    * self.model.participants.mean[self._rows[statement.author], :-1]
                    @ spread[:-1, :-1]
                )
        rows = np.repeat(np.arange(len(statements)), nearest.shape[1])
        return Placement(
            Gaussians(means.astype(np.float32), np.tile(spread.astype(np.float32), (len(means), 1, 1))),
            sparse.csr_array((SURPRISE * weights.ravel(), (rows, nearest.ravel())), (len(means), len(known))),
        )

    def predict(self, placed: Placement, group: Group) -> Floats:
        """The chances of agreeing with placed statements, as statements × participants."""
        model = VoteModel(self.model.participants, placed.vectors, None)
        mean, variance = model.log_odds(slice(None), group)
        return logistic(damping(mean, variance + mean**2) * (mean + self._offsets(placed.carried, group)))

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        statements = {each: row for row, each in enumerate(dict.fromkeys(q.statement for q in questions))}
        people = np.array([self._rows.get(each.persona.participant, -1) for each in questions], np.intp)
        group, places = np.unique(people, return_inverse=True)
        table = self.predict(self.place([*statements]), group)
        return np.where(
            people >= 0, table[[statements[each.statement] for each in questions], places], np.nan
        )

    def estimate_new(self) -> CostEstimate:
        """The judgements that `forecast` asks for."""
        new = with_new_statements(self._scenario).statements[self._scenario.m :]
        nearest = np.tile(np.arange(min(NEIGHBOURS, self._scenario.m)), (len(new), 1))
        return CostEstimate.of(self._requests(new, nearest))

    def forecast(self, scenario: Scenario) -> Forecast:
        """The statements with too few votes join the candidates. Their doubt counts against them."""
        wider, m, model = with_new_statements(scenario), scenario.m, self.model
        if wider.m == m:
            return Forecast(scenario, model.chances, model.draw, model)
        assert wider.votes is not None
        few = wider.votes.restricted(statements=np.arange(m, wider.m))
        placed = self._join_votes(self.place(wider.statements[m:]), few)
        model = replace(model, statements=model.statements[:m].followed_by(placed.vectors), objections=None)

        def chances(columns: Integers, group: Group) -> Floats:
            table, new = model.chances(columns, group), columns[columns >= m] - m
            table[columns >= m] = self.predict(Placement(placed.vectors[new], placed.carried[new]), group)
            return table

        return Forecast(wider, chances, model.draw, model, model.share_errors() * (np.arange(wider.m) >= m))

    def _neighbours(self, statements: Sequence[Statement]) -> tuple[Integers, Floats]:
        vectors, known = (
            self._embed([s.text for s in each]) for each in (statements, self._scenario.statements)
        )
        cosines = vectors @ known.T
        for row, statement in enumerate(statements):
            if statement.id in self._scenario.columns:  # Its own votes would give the answer away.
                cosines[row, self._scenario.columns[statement.id]] = 0
        nearest = np.argsort(-cosines, axis=1, kind="stable")[:, :NEIGHBOURS]
        return nearest, np.take_along_axis(cosines, nearest, axis=1).clip(0)

    def _requests(self, statements: Sequence[Statement], nearest: Integers) -> list[Request]:
        pairs = (
            [first_words(each.text, HYPOTHESIS_WORDS) for each in (new, self._scenario.statements[column])]
            for new, columns in zip(statements, nearest.tolist(), strict=True)
            for column in columns
        )
        return [entailment_request(*way, "neighbour") for a, b in pairs for way in ((a, b), (b, a))]

    @cached_property
    def _surprises(self) -> sparse.csr_array:
        """Statements × participants: each real vote, less its predicted chance."""
        votes = self._scenario.real_votes
        assert votes is not None
        gaps = ((votes.value == AGREE) - self.model.chances_of(votes)) * Shown(self._context.persona).implicit
        return sparse.csr_array((gaps, votes.participant, votes.starts), (votes.m, votes.n))

    def _offsets(self, carried: sparse.csr_array, group: Group) -> Floats:
        return (carried @ self._surprises).astype(np.float32).toarray()[:, group]

    def _join_votes(self, placed: Placement, few: Votes) -> Placement:
        """Move each statement from where its text puts it, by the few real votes that it has."""
        vectors = placed.vectors[np.arange(few.m)]
        for column in np.flatnonzero(few.per_statement()).tolist():
            voters, values = few.on(column)
            people, offsets = (
                self.model.participants.mean[voters],
                self._offsets(placed.carried[[column]], voters)[0],
            )
            prior, start = (
                np.linalg.inv(vectors.covariance[column].astype(float)),
                placed.vectors.mean[column],
            )
            for _ in range(_STEPS):
                log_odds = people @ vectors.mean[column]
                chance = logistic(log_odds + offsets)
                weight = (chance * (1 - chance)).clip(0.1)
                pull = prior @ start + people.T @ ((values == AGREE) - chance + weight * log_odds)
                found = solve((prior + (people.T * weight) @ people)[None], pull[None])
                vectors.mean[column], vectors.covariance[column] = found[0][0], found[1][0]
        return Placement(vectors, placed.carried)
