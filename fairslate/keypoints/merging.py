"""Merge themes that make one complaint in different words, which likeness alone keeps apart."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fairslate.core.arrays import Integers
from fairslate.keypoints.candidates import Point
from fairslate.keypoints.grouping import centrality
from fairslate.keypoints.passages import Passages
from fairslate.keypoints.quotes import best_sentence
from fairslate.keypoints.space import Space
from fairslate.oracles.proxies.word_judge import Judge
from fairslate.text.sentences import first_words, sentences

# A theme is compared with this many of the nearest, through this many of its typical passages.
_NEAREST, _WITNESSES = 7, 4
# They must entail the other's claim with this mean chance, and are asked no further below the second.
_ENTAILED, _HOPELESS = 0.65, 0.4
_CENTRAL = 12
# A theme joins another only if this share of its people make that one's points.
_JOINING = 0.2


def merge_themes(theme: Integers, passages: Passages, space: Space, judge: Judge, question: str) -> Integers:
    """Each passage's theme, once a theme whose typical passages say what another says has joined it."""
    count, fit = int(theme.max()) + 1, centrality(space, theme)
    if count < 2:
        return theme
    order = np.argsort(-fit, kind="stable")
    typical = [[passages.texts[place] for place in order[theme[order] == n][:_CENTRAL]] for n in range(count)]
    claims = [max(map(best_sentence, texts))[1] for texts in typical]
    # The question says what an answer's "they" or "it" is.
    asked = "".join(f"{first_words(part, 25)} " for part in sentences(question)[-1:] if part.endswith("?"))
    centres = space.means(theme, count)
    nearest = np.argsort(-centres.similarities(centres), axis=1)[:, : _NEAREST + 1].tolist()
    totals = {(own, other): 0.0 for own in range(count) for other in nearest[own] if other != own}
    for turn in range(_WITNESSES):
        chances = judge(
            [(asked + typical[own][turn % len(typical[own])], claims[other]) for own, other in totals]
        )[:, 0]
        least = (turn + 1) * (_HOPELESS if turn + 1 < _WITNESSES else _ENTAILED)
        totals = {
            pair: total + chance
            for (pair, total), chance in zip(totals.items(), chances, strict=True)
            if total + chance >= least
        }
        if not totals:
            return theme
    links = sparse.coo_array(([*totals.values()], tuple(np.transpose([*totals]))), (count, count))
    return np.append(connected_components(links, directed=False)[1], -1)[theme]


def follow_points(theme: Integers, points: Sequence[Point], passages: Passages) -> tuple[Integers, list[int]]:
    """Each passage's theme once it has gone to its point's, and the old numbers of the themes that remain.

    A theme whose people make another's points more than its own is the same complaint, and joins it.
    """
    count, theme = int(theme.max()) + 1, theme.copy()
    made, sizes = np.zeros((count, count)), np.bincount(theme + 1, passages.copies, count + 1)[1:]
    for point in points:
        np.add.at(made[:, point.theme], theme[point.members], passages.copies[point.members])
    for point in points:
        theme[point.members] = point.theme
    for own in np.argsort(sizes, kind="stable").tolist():
        other = int(made[own].argmax())
        if made[own, other] > max(made[own, own], _JOINING * sizes[own]):
            theme[theme == own], made[:, other] = other, made[:, other] + made[:, own]
            made[:, own] = 0
    kept = np.unique(theme[theme >= 0])
    return np.where(theme >= 0, np.searchsorted(kept, theme), -1), kept.tolist()
