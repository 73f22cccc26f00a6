"""Set non-answers and pasted letters apart, and cut the other answers into passages of one point each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from fairslate.core.persona import Answer
from fairslate.text.non_answers import is_non_answer
from fairslate.text.sentences import join_sentences, pieces, sentences, word_count
from fairslate.text.terms import fold_case

#: An answer of up to this many words is read whole, unless it has several lines.
WHOLE = 50
#: A letter is this many words or more, in sentences that at least `COPIES` people sent.
LETTER_WORDS, COPIES = 20, 3
_SHORTEST_PASSAGE, _LONGEST_PASSAGE, _SHORTEST_PASTED = 15, 80, 8


@dataclass(frozen=True)
class Letter:
    """A text that several people pasted. `answers` are positions among the question's answers."""

    text: str
    answers: tuple[int, ...]


@dataclass(frozen=True)
class Passages:
    """`texts[i]` stands word for word in the answer at position `answers[i]`."""

    texts: list[str]
    answers: list[int]
    non_answers: list[int]
    letters: list[Letter]


def passages_of(answers: Sequence[Answer]) -> Passages:
    """What someone added to a letter is a passage of their own."""
    parts = [sentences(answer.text) for answer in answers]
    senders: dict[str, set[str]] = defaultdict(set)
    for answer, theirs in zip(answers, parts, strict=True):
        for part in theirs:
            if word_count(part) >= _SHORTEST_PASTED:
                senders[_plain(part)].add(answer.participant)
    copies = {part: len(people) for part, people in senders.items() if len(people) >= COPIES}
    found, letters = Passages([], [], [], []), defaultdict(list)
    for position, (answer, theirs) in enumerate(zip(answers, parts, strict=True)):
        pasted = [part for part in theirs if copies and _plain(part) in copies]
        if is_non_answer(answer.text):
            found.non_answers.append(position)
            continue
        if sum(map(word_count, pasted)) >= LETTER_WORDS:
            letters[max(map(_plain, pasted), key=lambda part: (copies[part], part))].append(position)
            texts = [part for part in theirs if part not in pasted and word_count(part) >= _SHORTEST_PASTED]
        else:
            texts = split(answer.text)
        found.texts.extend(texts)
        found.answers.extend([position] * len(texts))
    for positions in sorted(letters.values(), key=len, reverse=True):
        found.letters.append(
            Letter(min((answers[each].text for each in positions), key=len), tuple(positions))
        )
    return found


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
        if len(groups) > 1 and word_count(" ".join(groups[-1])) < _SHORTEST_PASTED:
            groups[-2:] = [groups[-2] + groups[-1]]
        passages += [piece for group in groups for piece in pieces(join_sentences(group), _LONGEST_PASSAGE)]
    return passages or [text]


def _plain(sentence: str) -> str:
    return re.sub(r"\W+", "", fold_case(sentence))
