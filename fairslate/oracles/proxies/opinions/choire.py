"""ChOiRe, and the baselines that leave out some of its steps.

From "ChOiRe: Characterizing and Predicting Human Opinions with Chain of Opinion Reasoning". The steps:
filter the attributes and rank the past opinions (`Selector`), reason through each of them in turn, and
take the majority over several numbers of opinions.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fairslate.core.questionnaire import Case, Prediction
from fairslate.models import Client, CostEstimate, Reply, Request
from fairslate.oracles.proxies.opinions.replies import is_undetermined, letters, read_answer
from fairslate.oracles.proxies.opinions.selection import MOST_RANKED, Selection, Selector, request

DIRECT_TOKENS = 24
_FEWEST_TO_JUDGE = 20


@dataclass(frozen=True)
class Attempt:
    """One sampled answer: None if the model could not tell or gave no choice."""

    choice: int | None
    text: str


def majority(attempts: Sequence[Attempt]) -> Attempt:
    """Step 4: the first attempt that gives the commonest choice.

    An attempt with no choice has no vote. A tie goes to the earliest, which has the smallest K.

    >>> majority([Attempt(None, "unsure"), Attempt(2, "ten"), Attempt(0, "twelve")])
    Attempt(choice=2, text='ten')
    """
    votes = Counter(attempt.choice for attempt in attempts if attempt.choice is not None)
    return max(attempts, key=lambda attempt: votes[attempt.choice] if attempt.choice is not None else 0)


@dataclass(frozen=True)
class Prompting:
    """Predicts by the selector's recipe. The selector may have a cheaper model than `model`."""

    selector: Selector
    model: Client

    def predict(self, cases: Sequence[Case]) -> list[Prediction]:
        selections = self.selector.select(cases)
        predictions = []
        for selection, attempts in zip(selections, self.reason(cases, selections), strict=True):
            best = majority(attempts)
            shown = selection.opinions[: self._sizes[attempts.index(best)]]
            predictions.append(
                Prediction(
                    best.choice,
                    best.text,
                    votes=tuple(attempt.choice for attempt in attempts),
                    kept=selection.kept,
                    rankings=selection.rankings,
                    nearest=selection.nearest,
                    unfiltered=selection.unfiltered,
                    shown=tuple(past.question.id for past in shown),
                )
            )
        if len(cases) >= _FEWEST_TO_JUDGE and all(prediction.choice is None for prediction in predictions):
            self.model.require_answers()
        return predictions

    def reason(self, cases: Sequence[Case], selections: Sequence[Selection]) -> list[list[Attempt]]:
        """Step 3: for each case, one attempt for each K and sample."""
        sizes = self._sizes
        jobs = [
            (case, selection, draw)
            for case, selection in zip(cases, selections, strict=True)
            for draw in range(len(sizes))
        ]
        asked = [case for case, _, _ in jobs]
        attempts = self._answers(asked, [self._answer_request(*job) for job in jobs], "Predicting")
        for turn in range(self.selector.recipe.revisions):
            attempts = self._revise(asked, attempts, turn)
        return [attempts[start : start + len(sizes)] for start in range(0, len(jobs), len(sizes))]

    def estimate(self, cases: Sequence[Case]) -> CostEstimate:
        """What `predict` would send, worked out from a few of the cases without sending anything."""
        recipe, answers = self.selector.recipe, len(self._sizes)

        def answer(case: Case) -> Request:
            whole = Selection(
                case.attributes * (recipe.keep != "none"), case.history * (recipe.pick != "none")
            )
            return self._answer_request(case, whole, answers // 2)

        return (
            estimate_selection(self.selector, cases)
            + _estimate(cases, answers, answer)
            + _estimate(
                cases,
                2 * recipe.revisions * answers,
                lambda case: self._about("feedback", case, Attempt(0, ""), 0),
            )
        )

    @property
    def _sizes(self) -> list[int]:
        recipe = self.selector.recipe
        return [k for k in recipe.top_k for _ in range(recipe.samples)]

    def _answer_request(self, case: Case, selection: Selection, draw: int) -> Request:
        recipe = self.selector.recipe
        opinions = selection.opinions[: self._sizes[draw]]
        # With no opinions to go through, the paper keeps only the vote, which is then self-consistency.
        reasoning = "steps" if recipe.reasoning == "opinions" and not opinions else recipe.reasoning
        if reasoning == "direct":
            recipe = replace(recipe, reply_tokens=min(recipe.reply_tokens, DIRECT_TOKENS))
        opening = "Answer:" if reasoning == "direct" or recipe.answer_first else ""
        values = {"attributes": selection.attributes, "opinions": opinions, "reasoning": reasoning}
        return request("answer", case, recipe, self.selector.seed, draw, opening, **values)

    def _answers(self, cases: Sequence[Case], requests: list[Request], label: str) -> list[Attempt]:
        """Ask, and ask again where a reply holds neither a choice nor "cannot be determined"."""
        groups = {case.question.choices for case in cases}

        # The client's test sees only the reply, so here it must allow any choice of any of these questions.
        def usable(reply: Reply) -> bool:
            said = not reply.cut_off and is_undetermined(reply.text)
            return said or any(self._read(reply, choices) is not None for choices in groups)

        replies = self.model.ask_many(requests, usable, label=label)
        return [
            Attempt(None if reply.missing else self._read(reply, case.question.choices), reply.text)
            for case, reply in zip(cases, replies, strict=True)
        ]

    def _read(self, reply: Reply, choices: tuple[str, ...]) -> int | None:
        recipe = self.selector.recipe
        # Reasoning that was cut short may mention choices, but has not reached one.
        if reply.cut_off and not recipe.answer_first and "answer:" not in reply.text.casefold():
            return None
        return read_answer(reply.text, choices)

    def _revise(self, cases: Sequence[Case], attempts: list[Attempt], turn: int) -> list[Attempt]:
        """Self-refinement: comment on each answer, then answer again. As in the paper, with no persona."""
        live = [i for i, attempt in enumerate(attempts) if attempt.choice is not None]
        draws = {i: (turn * len(self._sizes) + i % len(self._sizes)) for i in live}
        asked = [self._about("feedback", cases[i], attempts[i], draws[i]) for i in live]
        comments = self.model.ask_many(asked, label="Commenting")
        again = [
            self._about("refine", cases[i], attempts[i], draws[i], "" if comment.missing else comment.text)
            for i, comment in zip(live, comments, strict=True)
        ]
        revised = list(attempts)
        for i, attempt in zip(live, self._answers([cases[i] for i in live], again, "Revising"), strict=True):
            if attempt.choice is not None:
                revised[i] = attempt
        return revised

    def _about(self, template: str, case: Case, attempt: Attempt, draw: int, feedback: str = "") -> Request:
        recipe, choice = self.selector.recipe, attempt.choice or 0
        chosen = (letters(choice + 1)[choice], case.question.choices[choice])
        opening = "Answer:" if template == "refine" and recipe.answer_first else ""
        return request(
            template, case, recipe, self.selector.seed, draw, opening, chosen=chosen, feedback=feedback
        )


def estimate_selection(selector: Selector, cases: Sequence[Case]) -> CostEstimate:
    """The calls that filtering and ranking take."""
    recipe = selector.recipe
    described = [case for case in cases if case.attributes]
    ranked = [case for case in cases if len(case.history) > 1]
    return _estimate(described, recipe.keep == "filter", selector.filter_request) + _estimate(
        ranked,
        recipe.rankings * (recipe.pick == "rank"),
        lambda case: selector.rank_request(case, case.history[:MOST_RANKED]),
    )


def _estimate(cases: Sequence[Case], each: int, make: Callable[[Case], Request]) -> CostEstimate:
    few = cases[:: max(1, len(cases) // 50)] if each else []
    return CostEstimate.of([make(case) for case in few], (each * len(cases), each * len(cases)))
