"""Cut answers into passages of one point each, and keep each passage once, however many people sent it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from fairslate.core.arrays import Integers
from fairslate.core.persona import Answer
from fairslate.text.claims import without_lead_in
from fairslate.text.non_answers import is_non_answer
from fairslate.text.sentences import join_sentences, pieces, sentences, word_count
from fairslate.text.standing_alone import count_uses
from fairslate.text.terms import plain

#: An answer of up to this many words is read whole, unless it has several lines.
WHOLE = 50
#: A letter is this many words or more, in sentences that at least `COPIES` people sent.
LETTER_WORDS, COPIES = 20, 3
_SHORTEST_PASSAGE, _LONGEST_PASSAGE, _SHORTEST_ADDED, _SHORTEST_PASTED = 15, 80, 7, 5
_COURTESY = re.compile(
    r"(?:dear|hello|hi|(?:many )?thanks|thank you|cheers|(?:kind |best )?regards|best wishes|yours|sincerely)"
    r"(?: (?!to\b)\w+){0,4}"
)


@dataclass(frozen=True, eq=False)
class Passages:
    """Distinct passages. `senders[i]` are the positions of the answers that hold `texts[i]`.

    `people` numbers the writer of each answer. `non_answers` are the positions of "n/a" and the like.
    """

    texts: list[str]
    senders: list[list[int]]
    people: Integers
    non_answers: list[int]

    @cached_property
    def copies(self) -> Integers:
        """How many people sent each passage."""
        return np.array([self.count_people([place]) for place in range(len(self.texts))], np.intp)

    @cached_property
    def writers(self) -> Integers:
        """Each passage's writer. One that several people sent has a number of its own."""
        first = self.people[[theirs[0] for theirs in self.senders]]
        return np.where(self.copies > 1, len(self.people) + np.arange(len(first)), first)

    @cached_property
    def held(self) -> sparse.csr_array:
        """Answers × passages, with 1 where the answer holds the passage."""
        places = np.repeat(np.arange(len(self.texts)), [*map(len, self.senders)])
        cells = np.ones(len(places), np.float32), (np.concatenate(self.senders), places)
        return sparse.csr_array(cells, (len(self.people), len(self.texts)))

    @cached_property
    def uses(self) -> Counter[str]:
        """For each word, the number of passages that hold it."""
        return count_uses(self.texts)

    def count_people(self, places: Sequence[int] | Integers) -> int:
        """How many people sent any of these passages."""
        return len({self.people[answer] for place in places for answer in self.senders[place]})


def passages_of(answers: Sequence[Answer]) -> Passages:
    """A pasted letter is one passage, and what someone added to it is another. Sign-offs are left out."""
    senders: dict[str, set[str]] = defaultdict(set)
    for answer in answers:
        for part in sentences(answer.text):
            if word_count(part) >= _SHORTEST_PASTED:
                senders[_key(part)].add(answer.participant)
    copies = {part: len(people) for part, people in senders.items() if len(people) >= COPIES}
    found: dict[str, tuple[str, list[int]]] = {}
    non_answers = []
    for position, answer in enumerate(answers):
        if is_non_answer(answer.text):
            non_answers.append(position)
            continue
        for key, text in _keyed_passages(answer.text, copies).items():
            found.setdefault(key, (text, []))[1].append(position)
    people = np.unique([answer.participant for answer in answers], return_inverse=True)[1]
    return Passages(
        [text for text, _ in found.values()], [each for _, each in found.values()], people, non_answers
    )


def _keyed_passages(text: str, copies: Mapping[str, int]) -> dict[str, str]:
    """An answer's passages, each under a key that its repeats share. `copies` counts the pasted sentences."""
    parts = sentences(text)
    said = [part for part in parts if len(part) > 60 or not _COURTESY.fullmatch(plain(part))] or parts
    pasted = [part for part in said if copies and _key(part) in copies]
    added = [part for part in said if part not in pasted and word_count(part) >= _SHORTEST_ADDED]
    if sum(map(word_count, pasted)) >= LETTER_WORDS:
        key = max(map(_key, pasted), key=lambda part: (copies[part], len(part), part))
        return {key: join_sentences(pasted)} | {_key(part): part for part in added}
    if pasted and not added:
        longest = max(pasted, key=word_count)
        return {_key(longest): without_lead_in(longest)}
    return {_key(each): each for each in split(text if said == parts else join_sentences(said))}


def split(text: str) -> list[str]:
    """Each line of a list, and a long paragraph's sentences, of which the short ones join a neighbour."""
    lines = [line for line in text.splitlines() if line.strip()]
    # A line that ends in the middle of a sentence was only wrapped.
    if any(line.lstrip()[0].islower() and word_count(above) > 8 for above, line in pairwise(lines)):
        lines = [" ".join(lines)]
    passages: list[str] = []
    for line in lines:
        shortest = WHOLE if word_count(line) <= WHOLE else _SHORTEST_PASSAGE
        groups: list[list[str]] = []
        for part in sentences(line):
            if groups and word_count(" ".join(groups[-1])) < shortest:
                groups[-1].append(part)
            else:
                groups.append([part])
        if len(groups) > 1 and word_count(" ".join(groups[-1])) < _SHORTEST_ADDED:
            groups[-2:] = [groups[-2] + groups[-1]]
        passages += [piece for group in groups for piece in pieces(join_sentences(group), _LONGEST_PASSAGE)]
    return passages or [text]


def _key(text: str) -> str:
    return plain(without_lead_in(text)) or text
