"""What a writer is shown of a group: a sample of its people, and the most telling texts of each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Group
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE
from fairslate.models.request import estimate_tokens
from fairslate.oracles.proxies.excerpts import Passage, Relevance, passages, within
from fairslate.text.sentences import first_words

_LINE_TOKENS = 10
_CONSULTED = 30
_ASIDE = 0.5


@dataclass(frozen=True)
class Line:
    number: int
    lead: str
    text: str
    supports: bool


@dataclass(frozen=True)
class Briefing:
    """Numbered texts, under the question that they answer."""

    sections: Sequence[tuple[str, Sequence[Line]]]
    people: int

    @property
    def citable(self) -> dict[int, str]:
        return {line.number: line.text for _, lines in self.sections for line in lines if line.supports}


class Briefer:
    """With `brief`, a person gets one text and no objections, which is all that a small model can follow."""

    def __init__(self, scenario: Scenario, words_each: int, brief: bool) -> None:
        self._relevance = Relevance(scenario)
        self.vocabulary = self._relevance.vocabulary
        self._scenario, self._words_each, self._brief = scenario, words_each, brief
        self._agreed: dict[str, float] = {}
        if (votes := scenario.real_votes) is not None:
            shares = (votes.per_statement(AGREE) + 1) / (votes.per_statement() + 2)
            self._agreed = {
                each.text: float(share) for each, share in zip(scenario.statements, shares, strict=True)
            }

    def briefing(self, group: Group, tokens: int) -> Briefing:
        """As many of the group's first people as fit, and at least one. Its order is the sample."""
        known = [
            list(passages(self._scenario.persona(i))) for i in group[: max(_CONSULTED, tokens // 40)].tolist()
        ]
        weight = self._weights(known[:_CONSULTED])
        shown: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        people = 0
        for person in known:
            ranked = sorted(person, key=lambda passage: -weight(passage))
            if self._brief:
                ranked = [
                    p for p in ranked if p.kind in ("wrote", "agreed") and not self._is_shown(p, shown)
                ][:1]
            topic = ranked[0].text if ranked else ""
            chosen = within(
                [p for p in ranked if p.kind != "passed"], topic, self.vocabulary, self._words_each
            )
            keys = [(self._question(p), p.kind, p.text) for p in chosen]
            keys += [
                (f"Your view of: {first_words(p.text, 25)}", "wrote", p.reason) for p in chosen if p.reason
            ]
            questions = {key[0] for key in keys} - {key[0] for key in shown}
            tokens -= sum(2 if key in shown else _LINE_TOKENS + estimate_tokens(key[2]) for key in keys)
            tokens -= sum(map(estimate_tokens, questions))
            if tokens < 0 and people:
                break
            people += bool(keys)
            for key in keys:
                shown[key].append(people)
        return Briefing(self._sections(shown), people)

    def _question(self, passage: Passage) -> str:
        return first_words(passage.question, 30) if self._brief else passage.question

    @staticmethod
    def _is_shown(passage: Passage, shown: dict[tuple[str, str, str], list[int]]) -> bool:
        return any(text == passage.text for _, _, text in shown)

    def _weights(self, known: Sequence[Sequence[Passage]]) -> Callable[[Passage], float]:
        """Words tell most if they echo the group's others; a vote, if the group shares it and few else do."""
        texts = [p.text for person in known for p in person if p.kind in ("wrote", "agreed")]
        typical = dict(zip(texts, self.vocabulary.typicality(texts), strict=True))
        usual = 0.01 + (float(np.median(list(typical.values()))) if typical else 0.0)
        agrees, voters = Counter(texts), Counter(p.text for person in known for p in person)

        def weight(passage: Passage) -> float:
            shared = typical.get(passage.text, usual) + 0.01
            agreed = self._agreed.get(passage.text)
            if agreed is None:
                return shared * self._relevance.question_weight(passage.question)
            here = (agrees[passage.text] + agreed) / (voters[passage.text] + 1)
            if passage.kind == "disagreed":
                return usual * _ASIDE * max(0.0, (1 - here) - (1 - agreed) / 2) ** 2
            return 2 * usual * max(0.0, here - agreed / 2) ** 2

        return weight

    def _sections(self, shown: dict[tuple[str, str, str], list[int]]) -> list[tuple[str, list[Line]]]:
        verbs = {
            "wrote": "wrote",
            "agreed": "agreed with",
            "disagreed": "disagreed with",
            "inferred": "seems to hold",
        }
        sections: dict[str, list[Line]] = {}
        questions = list(dict.fromkeys(["", *(question for question, _, _ in shown)]))
        for number, key in enumerate(sorted(shown, key=lambda key: questions.index(key[0])), 1):
            question, kind, text = key
            who = ", ".join(map(str, shown[key]))
            lead = (
                "" if self._brief else f"{'People' if len(shown[key]) > 1 else 'Person'} {who} {verbs[kind]}"
            )
            sections.setdefault(question, []).append(Line(number, lead, text, kind in ("wrote", "agreed")))
        return list(sections.items())
