"""Group passages into themes, and test the grouping against the same words shuffled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Floats, Integers
from fairslate.core.scenario import Embed
from fairslate.keypoints.clusters import assign_groups, neighbours, pulls
from fairslate.keypoints.space import Space, space_of
from fairslate.text.keywords import Keywords
from fairslate.text.sentences import words

#: Themes are found among this many passages. The others join the theme of their nearest.
SAMPLE = 2500
#: A passage fits no theme unless its nearest in one are, on average, this alike: by meaning and words,
#: or by words alone.
LEAST_ALIKE, LEAST_IN_WORDS = 0.16, 0.06
_NEAREST = 3
_MOST_COPIES, _MOST_OF_A_WRITER = 4, 12
_SHUFFLES, _TESTED = 3, 600


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each passage's theme, or -1, and how like that theme's passages it is."""

    theme: Integers
    fit: Floats


def sample_of(texts: Sequence[str], writers: Integers, size: int, rng: np.random.Generator) -> Integers:
    """Neither one long answer nor one much repeated phrase can fill it."""
    seen: Counter[str | int] = Counter()
    kept: list[int] = []
    for position in rng.permutation(len(texts)).tolist():
        text, writer = texts[position].casefold(), int(writers[position])
        if len(kept) < size and seen[text] < _MOST_COPIES and seen[writer] < _MOST_OF_A_WRITER:
            seen.update([text, writer])
            kept.append(position)
    return np.sort(np.array(kept, np.intp))


def group(space: Space, writers: Integers, sample: Integers, number: int | None, seed: int) -> Grouping:
    among = space[sample]
    found = assign_groups(neighbours(among, among, writers[sample], writers[sample]), number, seed)
    links = neighbours(space, among, writers, writers[sample])
    theme = pulls(links, found).argmax(axis=1)
    theme[sample] = found
    alike = np.sqrt(links.data) * (found[links.indices] == np.repeat(theme, np.diff(links.indptr)))
    nearest = -np.sort(-alike.reshape(len(space), -1), axis=1)[:, :_NEAREST]
    others = np.clip(np.bincount(found + 1, minlength=theme.max() + 2)[theme + 1] - 1, 1, nearest.shape[1])
    theme[nearest.sum(axis=1) / others < (LEAST_ALIKE if space.meaning.size else LEAST_IN_WORDS)] = -1
    return Grouping(theme, centrality(space, theme))


def centrality(space: Space, theme: Integers) -> Floats:
    """Each passage's mean similarity to the passages of its theme."""
    alike = space.similarities(space.means(theme, max(1, theme.max() + 1)))
    return np.where(theme >= 0, alike[np.arange(len(theme)), theme], 0)


def clarity(
    texts: Sequence[str], writers: Integers, keywords: Keywords, embed: Embed | None, question: str, seed: int
) -> float:
    """How much nearer passages are to their neighbours than when the words are dealt out again at random.

    Noise gives about 1. Any words can be sorted into groups, so the groups alone would prove nothing.
    """
    rng = np.random.default_rng(seed)
    tested = sample_of(texts, writers, _TESTED, rng)
    real, theirs = [words(texts[position]) for position in tested], writers[tested]

    def nearness(passages: Sequence[Sequence[str]]) -> float:
        space = space_of([" ".join(each) for each in passages], keywords, embed, question)
        return float(np.sqrt(neighbours(space, space, theirs, theirs).data).mean()) + 1e-3

    pile, ends = np.array([word for each in real for word in each], object), np.cumsum([*map(len, real)])[:-1]
    shuffled = [nearness([list(p) for p in np.split(rng.permutation(pile), ends)]) for _ in range(_SHUFFLES)]
    return nearness(real) / float(np.mean(shuffled))
