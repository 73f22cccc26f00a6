"""The part of a persona that bears most on a statement, within a number of words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fairslate.core.persona import Persona
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE, DISAGREE
from fairslate.text.claims import asks_about_others
from fairslate.text.sentences import first_words, join_sentences, sentences, word_count
from fairslate.text.tfidf import Vocabulary, product

Kind = Literal["wrote", "agreed", "disagreed", "passed", "inferred"]

QUESTION_WORDS = 80
_FEWEST_WORDS = 12
_MOST_TEXTS = 20_000


@dataclass(frozen=True)
class Passage:
    """One thing known of a person: their words with the question, or a vote with its rating and reason."""

    kind: Kind
    text: str
    question: str = ""
    rating: int | None = None
    reason: str = ""

    @property
    def words(self) -> int:
        return word_count(self.text) + word_count(self.reason)

    @property
    def whole(self) -> str:
        return f"{self.text} {self.reason}".strip()


def passages(persona: Persona) -> Iterator[Passage]:
    written = {answer.text for answer in persona.answers}
    for answer in persona.answers:
        if not asks_about_others(answer.question):
            question = first_words(answer.question, QUESTION_WORDS)
            yield Passage("inferred" if answer.inferred else "wrote", answer.text, question)
    for statement in persona.authored:
        # A survey's statements are its answers, or pieces of them.
        if not any(statement.text in text for text in written):
            yield Passage("wrote", statement.text)
    own = {statement.id for statement in persona.authored}
    for opinion in persona.opinions:
        if opinion.statement.text and not (opinion.statement.id in own and opinion.vote == AGREE):
            kind: Kind = (
                "agreed" if opinion.vote == AGREE else "disagreed" if opinion.vote == DISAGREE else "passed"
            )
            yield Passage(kind, opinion.statement.text, "", opinion.rating, opinion.explanation)


def texts_of(scenario: Scenario) -> list[str]:
    """What was written in a conversation, thinned evenly if it is a great deal."""
    texts = [each.text for each in scenario.statements] + [each.text for each in scenario.answers]
    return list(dict.fromkeys(filter(None, texts[:: 1 + len(texts) // _MOST_TEXTS])))


class Relevance:
    """Compares a conversation's texts by their words, and by the questions that they answer.

    One answer's words are a noisy guide. What everyone said to the same question is a steadier one.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.vocabulary = Vocabulary(texts_of(scenario))
        answers: dict[str, list[str]] = defaultdict(list)
        for answer in scenario.answers[:: 1 + len(scenario.answers) // _MOST_TEXTS]:
            if not answer.inferred:
                answers[first_words(answer.question, QUESTION_WORDS)].append(answer.text)
        self._centres = {question: self.vocabulary.centre(texts) for question, texts in answers.items()}
        whole = self.vocabulary.centre([text for texts in answers.values() for text in texts])
        shared = {question: product(centre, whole) + 1e-9 for question, centre in self._centres.items()}
        self._weights = {question: (each / max(shared.values())) ** 3 for question, each in shared.items()}

    def question_weight(self, question: str) -> float:
        """From 0 to 1: how near the answers to a question are to the heart of the survey."""
        return self._weights.get(first_words(question, QUESTION_WORDS), 1.0)

    def most_relevant(self, known: Iterable[Passage], statement: str, words: int) -> list[Passage]:
        """The passages nearest to the statement, nearest first. A long one gives its nearest sentences."""
        wanted = self.vocabulary.vector(statement)

        def distance(passage: Passage) -> float:
            own = product(wanted, self.vocabulary.vector(passage.whole))
            centre = self._centres.get(passage.question) if passage.question else None
            return -own if centre is None else -(own + 2 * product(wanted, centre)) / 3

        return within(sorted(known, key=distance), statement, self.vocabulary, words)


def within(ranked: Sequence[Passage], topic: str, vocabulary: Vocabulary, words: int) -> list[Passage]:
    """The first passages that fit. The last may be shortened, if it is the person's own words."""
    chosen: list[Passage] = []
    for passage in ranked:
        if passage.words > words:
            if passage.kind == "wrote" or not chosen:
                passage = replace(passage, text=_shorten(passage.text, topic, vocabulary, words), reason="")
            else:
                continue
        chosen.append(passage)
        if (words := words - passage.words) < _FEWEST_WORDS:
            break
    return chosen


def _shorten(text: str, topic: str, vocabulary: Vocabulary, words: int) -> str:
    parts = sentences(text)
    # People state their position first, and the rest often makes no sense without it.
    order = sorted(range(len(parts)), key=lambda i: -vocabulary.similarity(topic, parts[i]) - 0.15 * (i == 0))
    kept, room = [], words
    for position in order:
        if word_count(parts[position]) <= room:
            kept.append(position)
            room -= word_count(parts[position])
    if order[0] not in kept:
        return first_words(parts[order[0]], words)
    return join_sentences(parts[position] for position in sorted(kept))
