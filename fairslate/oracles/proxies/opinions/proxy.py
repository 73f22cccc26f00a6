"""Any prediction method as the participants' approval proxy, for `run --proxy`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from fairslate.core.arrays import Floats
from fairslate.core.questionnaire import Case, Prediction, Predictor
from fairslate.models import CostEstimate
from fairslate.oracles.proxies import ApprovalQuestion, ProxyContext, ProxyFactory
from fairslate.oracles.proxies.opinions.conversation import survey_of, vote_case, vote_question
from fairslate.oracles.proxies.opinions.methods import MethodBuilder
from fairslate.oracles.proxies.opinions.recipe import RECIPES
from fairslate.oracles.proxies.opinions.similarity import Similarity


@dataclass(frozen=True)
class OpinionProxy:
    predictor: Predictor
    topic: str = ""

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        return np.array(
            [_chance(prediction) for prediction in self.predictor.predict(self._cases(questions))]
        )

    def estimate(self, questions: Sequence[ApprovalQuestion]) -> CostEstimate:
        estimate = getattr(self.predictor, "estimate", None)
        return estimate(self._cases(questions)) if estimate else CostEstimate()

    def _cases(self, questions: Sequence[ApprovalQuestion]) -> list[Case]:
        """One persona's questions share a history, which is long to build."""
        cases, shared = [], dict[int, Case]()
        for each in questions:
            if (known := shared.get(id(each.persona))) and not any(
                each.statement == own for own in each.persona.authored
            ):
                cases.append(replace(known, question=vote_question(each.statement, self.topic)))
            else:
                cases.append(vote_case(each.persona, each.statement, self.topic))
                if len(cases[-1].history) >= len(each.persona.opinions):
                    shared[id(each.persona)] = cases[-1]
        return cases


def _chance(prediction: Prediction) -> float:
    """The chance of "Agree". A few sampled answers are never taken as certainty."""
    if prediction.probabilities is not None:
        return prediction.probabilities[0]
    votes = [vote for vote in prediction.votes or (prediction.choice,) if vote is not None]
    return (votes.count(0) + 0.5) / (len(votes) + 1) if votes else np.nan


def opinion_proxy(method: str, context: ProxyContext) -> OpinionProxy:
    scenario, connect = context.scenario, cache(context.connect)
    texts = [statement.text for statement in scenario.statements] + [
        answer.text for answer in scenario.answers
    ]
    builder = MethodBuilder(
        survey_of(scenario, keep_ratings=False),
        Similarity("tfidf", texts),
        connect,
        connect,
        context.seed,
        # Practice must hide some votes, and this is as near to all of them as leaves enough to learn from.
        history=0.8,
    )
    return OpinionProxy(builder.build(method), scenario.source.title)


def __getattr__(name: str) -> ProxyFactory:
    """`proxy:choire` and the like, as the table of proxies names them."""
    if name not in (*RECIPES, "commonest", "population", "hybrid"):
        raise AttributeError(name)
    return partial(opinion_proxy, name)
