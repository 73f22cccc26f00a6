"""Match passages to the themes that a facilitator supplies, by their subject and by what they say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.keypoints.clusters import neighbours, pulls
from fairslate.keypoints.space import Space
from fairslate.oracles.proxies.word_judge import Judge, lean_of

#: A passage joins a supplied theme only if it is at least this like it.
LEAST_LIKE = 0.03
#: The judge is asked about this many entries for a passage, the nearest first.
SHORTLIST = 4
#: Beside likeness, the weights of the judge's lean, and of taking the same side of the proposal.
LEAN, SAME_SIDE = 0.04, 0.1
#: With a lean as low as the first, a passage never joins an entry. With the second, it need not be like it.
CONTRADICTED, BORNE_OUT = -3.0, 2.0
_BEST_MATCHES, _LENDS = 5, 0.1


@dataclass(frozen=True, eq=False)
class Texts:
    """Passages, or what entries claim, with their rows in one space and their sides as 1, -1 or 0.

    An entry that only names a subject has an empty text.
    """

    texts: Sequence[str]
    space: Space
    sides: Integers


def match_entries(
    passages: Texts, entries: Texts, checked: Flags, judge: Judge | None
) -> tuple[Integers, Floats]:
    """Each passage's entry, or -1, and how like that entry it is.

    The judge reads the `checked` passages. Any other goes where the nearest of those on its side went.
    """
    like = _likeness(passages.space, entries.space)
    merit = like + SAME_SIDE * np.outer(passages.sides, entries.sides)
    entry = _best(merit, like >= LEAST_LIKE)
    if judge and any(entries.texts):
        read = np.flatnonzero(checked)
        leans = _judge_nearest(merit[read], [passages.texts[p] for p in read.tolist()], entries.texts, judge)
        fits = (leans >= BORNE_OUT) | ((leans > CONTRADICTED) & (like[read] >= LEAST_LIKE))
        entry[read] = _best(merit[read] + LEAN * leans, fits)
        for side in np.unique(passages.sides[~checked]):
            unread = np.flatnonzero(~checked & (passages.sides == side))
            if len(theirs := read[passages.sides[read] == side]):
                links = neighbours(passages.space[unread], passages.space[theirs], unread, theirs)
                entry[unread] = pulls(links, entry[theirs] + 1).argmax(axis=1) - 1
    return entry, np.where(entry >= 0, like[np.arange(len(like)), entry], 0)


def _best(merit: Floats, allowed: Flags) -> Integers:
    return np.where(allowed.any(axis=1), np.where(allowed, merit, -np.inf).argmax(axis=1), -1)


def _judge_nearest(merit: Floats, texts: Sequence[str], claims: Sequence[str], judge: Judge) -> Floats:
    """Texts × entries: the judge's lean for each text's shortlist, 0 for a mere subject, or else NaN."""
    leans, shortlists = np.full(merit.shape, np.nan), np.argsort(-merit, axis=1, kind="stable")[:, :SHORTLIST]
    np.put_along_axis(leans, shortlists, 0, axis=1)
    asked = ~np.isnan(leans) & np.array([bool(claim) for claim in claims])
    leans[asked] = lean_of(
        judge([(texts[row], claims[column]) for row, column in np.argwhere(asked).tolist()])
    )
    return leans


def _likeness(passages: Space, entries: Space) -> Floats:
    """Passages × entries. A name is short, so its best matches lend it their words."""
    direct = passages.similarities(entries)
    best, lenders = direct.argmax(axis=1), np.full(len(passages), -1)
    for number in range(len(entries)):
        mine = np.flatnonzero((best == number) & (direct[:, number] >= _LENDS))
        lenders[mine[np.argsort(-direct[mine, number])[: max(_BEST_MATCHES, len(mine) // 2)]]] = number
    lent = passages.similarities(passages.means(lenders, len(entries)))
    # Words that every answer uses are no sign of any theme.
    return (direct + lent - passages.similarities(passages.means(np.zeros_like(lenders), 1))) / 2
