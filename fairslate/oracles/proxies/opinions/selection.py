"""ChOiRe's first two steps: which attributes and which past opinions a prediction gets to see."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fairslate.core.errors import InputError
from fairslate.core.questionnaire import Case, PastAnswer
from fairslate.models import Client, Request, render
from fairslate.oracles.proxies.opinions.recipe import PromptRecipe
from fairslate.oracles.proxies.opinions.replies import letters, read_attributes, read_ranking
from fairslate.oracles.proxies.opinions.seeding import stream
from fairslate.oracles.proxies.opinions.similarity import Similarity

# The paper ranks about 20 opinions. A Polis participant may have hundreds, so the nearest are shortlisted.
MOST_RANKED = 40
# ChatGPT kept about 5 attributes of 12, and the paper's random ablation keeps as many.
RANDOM_SHARE = 5 / 12


@dataclass(frozen=True)
class Selection:
    """The attributes to show, and the opinions in the order in which to take them.

    The other fields record what the model said: see `Prediction`.
    """

    attributes: tuple[tuple[str, str], ...]
    opinions: tuple[PastAnswer, ...]
    kept: tuple[str, ...] | None = None
    rankings: tuple[tuple[str, ...], ...] = ()
    nearest: tuple[str, ...] = ()
    unfiltered: bool = False


def request(
    template: str,
    case: Case,
    recipe: PromptRecipe,
    seed: int,
    draw: int = 0,
    opening: str = "",
    **values: object,
) -> Request:
    """A prompt about one case. `draw` tells repeats apart, and each person gets draws of their own."""
    choices = list(zip(letters(len(case.question.choices)), case.question.choices, strict=True))
    messages = render(
        __name__.rpartition(".")[0],
        f"{template}.jinja",
        question=case.question,
        choices=choices,
        answer_first=recipe.answer_first,
        **values,
    )
    return Request(
        messages,
        temperature=recipe.temperature,
        top_p=recipe.top_p,
        max_tokens=recipe.reply_tokens,
        replicate=stream(seed, "draw", case.person, case.question.id).getrandbits(40) + draw,
        partial_ok=True,
        opening=opening,
        purpose=template,
    )


@dataclass(frozen=True)
class Selector:
    """Filters and ranks as the recipe says. `model` is needed only for `filter` and `rank`."""

    recipe: PromptRecipe
    similarity: Similarity
    model: Client | None = None
    seed: int = 0

    def select(self, cases: Sequence[Case]) -> list[Selection]:
        steps = zip(cases, self.filter_attributes(cases), self.order_opinions(cases), strict=True)
        return [
            Selection(
                tuple(pair for pair in case.attributes if kept is None or pair[0] in kept),
                order.opinions,
                kept if self.recipe.keep in ("filter", "random") and case.attributes else None,
                order.rankings,
                order.nearest,
                self.recipe.keep == "filter" and bool(case.attributes) and kept is None,
            )
            for case, kept, order in steps
        ]

    def filter_attributes(self, cases: Sequence[Case]) -> list[tuple[str, ...] | None]:
        """Step 1: the names to keep for each case. None keeps all, as when the reply cannot be read."""
        if self.recipe.keep == "all":
            return [None] * len(cases)
        names = [[name for name, _ in case.attributes] for case in cases]
        if self.recipe.keep == "none":
            return [()] * len(cases)
        if self.recipe.keep == "random":
            return [self._random_attributes(case, own) for case, own in zip(cases, names, strict=True)]
        replies = iter(
            self._ask([self.filter_request(case) for case in cases if case.attributes], "Filtering")
        )
        return [read_attributes(next(replies), own) if own else None for own in names]

    def order_opinions(self, cases: Sequence[Case]) -> list[Selection]:
        """Step 2: each history, most useful first. What a ranking leaves out follows by similarity."""
        if self.recipe.pick == "none":
            return [Selection((), ())] * len(cases)
        if self.recipe.pick == "random":
            return [Selection((), tuple(self._shuffled(case, case.history, "pick"))) for case in cases]
        nearest = self.similarity.nearest(cases)
        if self.recipe.pick == "similar":
            return [Selection((), tuple(history)) for history in nearest]
        limit = max(MOST_RANKED, *self.recipe.top_k)
        shuffles = [
            [self._shuffled(case, history[:limit], f"rank {n}") for n in range(self.recipe.rankings)]
            if len(history) > 1
            else []
            for case, history in zip(cases, nearest, strict=True)
        ]
        requests = [
            self.rank_request(case, shown, n)
            for case, own in zip(cases, shuffles, strict=True)
            for n, shown in enumerate(own)
        ]
        replies = iter(self._ask(requests, "Ranking"))
        return [
            _repair_ranking(
                [[shown[i] for i in read_ranking(next(replies), len(shown))] for shown in own],
                history[:limit],
            )
            for own, history in zip(shuffles, nearest, strict=True)
        ]

    def filter_request(self, case: Case) -> Request:
        opening = "Answer: [" if self.recipe.answer_first else ""
        return request("filter", case, self.recipe, self.seed, opening=opening, attributes=case.attributes)

    def rank_request(self, case: Case, shown: Sequence[PastAnswer], draw: int = 0) -> Request:
        return request("rank", case, self.recipe, self.seed, draw, "Answer: [", opinions=shown)

    def _ask(self, requests: list[Request], label: str) -> list[str]:
        if not requests:
            return []
        if self.model is None:
            raise InputError(
                "Filtering attributes and ranking opinions need a language model. "
                "Give [[--llm]], or do without: [[--keep]] all [[--pick]] similar."
            )
        return ["" if reply.missing else reply.text for reply in self.model.ask_many(requests, label=label)]

    def _shuffled(self, case: Case, opinions: Sequence[PastAnswer], purpose: str) -> list[PastAnswer]:
        shuffled = sorted(opinions, key=lambda past: past.question.id)
        stream(self.seed, purpose, case.person, case.question.id).shuffle(shuffled)
        return shuffled

    def _random_attributes(self, case: Case, names: list[str]) -> tuple[str, ...]:
        count = min(len(names), max(1, round(RANDOM_SHARE * len(names))))
        drawn = stream(self.seed, "keep", case.person, case.question.id).sample(sorted(names), count)
        return tuple(name for name in names if name in drawn)


def _repair_ranking(rankings: list[list[PastAnswer]], nearest: list[PastAnswer]) -> Selection:
    def ids(opinions: list[PastAnswer]) -> tuple[str, ...]:
        return tuple(past.question.id for past in opinions)

    if not rankings:
        return Selection((), tuple(nearest))
    order = tuple(dict.fromkeys([*rankings[0], *nearest]))
    return Selection((), order, None, tuple(map(ids, rankings)), ids(nearest))
