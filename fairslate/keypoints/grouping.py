"""Group passages into themes, and test the grouping against the same words shuffled."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from fairslate.core.arrays import Floats, Integers
from fairslate.core.scenario import Embed
from fairslate.keypoints.clusters import MOST_GROUPS, assign_groups, neighbours, pulls
from fairslate.keypoints.passages import Passages
from fairslate.keypoints.space import FEWEST_FOR_A_MEAN, Space, space_of
from fairslate.text.keywords import Keywords
from fairslate.text.sentences import words

#: Themes are found among this many passages. The others join the theme of their nearest.
SAMPLE = 2500
#: A passage fits no theme unless its nearest in one are, on average, this alike: by meaning and words,
#: or by words alone.
LEAST_ALIKE, LEAST_IN_WORDS = 0.16, 0.06
_NEAREST, _MANY = 3, 200
#: Two passages that are this alike are near-repeats.
REPEAT = 0.8
_MOST_OF_A_WRITER = 12
_SHUFFLES, _TESTED = 3, 600


def sample_of(writers: Integers, size: int, rng: np.random.Generator) -> Integers:
    """The positions of some passages, which no one long answer can fill."""
    seen: Counter[int] = Counter()
    kept: list[int] = []
    for position in rng.permutation(len(writers)).tolist():
        if len(kept) < size and seen[writers[position]] < _MOST_OF_A_WRITER:
            seen[writers[position]] += 1
            kept.append(position)
    return np.sort(np.array(kept, np.intp))


def group_passages(passages: Passages, space: Space, number: int | None, seed: int) -> Integers:
    """Each passage's theme, numbered from the largest, or -1 if it fits none.

    Near-repeats would be each other's only neighbours, so one stands for them all while themes are found.
    A passage that is like no other is a theme of its own, if enough people sent it.
    """
    writers, least = passages.writers, LEAST_ALIKE if space.meaning.size else LEAST_IN_WORDS
    sample = _without_repeats(space, sample_of(writers, SAMPLE, np.random.default_rng(seed)))
    if space.meaning.size and len(space) >= FEWEST_FOR_A_MEAN:
        # Once what they all share is taken out, a few passages have no close neighbours.
        least *= min(1, len(space) / _MANY) ** 0.4
    among, links = space[sample], neighbours(space, space[sample], writers, writers[sample])
    links.data[links.data < (least / 2) ** 2] = 0
    found = assign_groups(links[sample], number, seed)
    theme = pulls(links, found).argmax(axis=1)
    theme[sample] = found
    # The second pass drops those that only the dropped ones held in.
    theme = _drop_misfits(_drop_misfits(theme, links, sample, least), links, sample, least)
    theme = np.where((theme < 0) & (passages.copies > 1), len(space) + np.arange(len(space)), theme)
    for start in range(0, len(space), SAMPLE):
        like = space[start : start + SAMPLE].similarities(among)
        for row in np.flatnonzero(like.max(axis=1) >= REPEAT):
            original = sample[like[row].argmax()]
            if original != start + row and theme[original] < 0:
                theme[original] = len(space) + original
            theme[start + row] = theme[original]
    return _by_size(theme, passages, number)


def _drop_misfits(theme: Integers, links: sparse.csr_array, sample: Integers, least: float) -> Integers:
    """The themes, with -1 for each passage whose `links` to its own theme's part of the sample are weak."""
    found = theme[sample]
    alike = np.sqrt(links.data) * (found[links.indices] == np.repeat(theme, np.diff(links.indptr)))
    nearest = -np.sort(-alike.reshape(len(theme), -1), axis=1)[:, :_NEAREST]
    others = np.clip(np.bincount(found + 1, minlength=theme.max() + 2)[theme + 1] - 1, 1, nearest.shape[1])
    # A single link is often chance, so it must be stronger.
    return np.where(nearest.sum(axis=1) / others < least * np.where(others == 1, 1.5, 1), -1, theme)


def _without_repeats(space: Space, sample: Integers) -> Integers:
    repeats, kept = space[sample].similarities(space[sample]) >= REPEAT, np.zeros(len(sample), bool)
    for place in range(len(sample)):
        kept[place] = not (repeats[place] & kept).any()
    return sample[kept]


def _by_size(theme: Integers, passages: Passages, number: int | None) -> Integers:
    """Number the themes from the largest, without those that too few people raised."""
    fewest = 2 if number or passages.people.max() < 50 else 3
    sizes = {
        each: passages.count_people(np.flatnonzero(theme == each)) for each in set(theme.tolist()) - {-1}
    }
    kept = sorted((each for each in sizes if sizes[each] >= fewest), key=lambda each: (-sizes[each], each))
    places = {each: place for place, each in enumerate(kept[: number or 2 * MOST_GROUPS])}
    return np.array([places.get(each, -1) for each in theme.tolist()])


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
    tested = sample_of(writers, _TESTED, rng)
    real, theirs = [words(texts[position]) for position in tested], writers[tested]

    def nearness(passages: Sequence[Sequence[str]]) -> float:
        space = space_of([" ".join(each) for each in passages], keywords, embed, question)
        return float(np.sqrt(neighbours(space, space, theirs, theirs).data).mean()) + 1e-3

    pile, ends = np.array([word for each in real for word in each], object), np.cumsum([*map(len, real)])[:-1]
    shuffled = [nearness([list(p) for p in np.split(rng.permutation(pile), ends)]) for _ in range(_SHUFFLES)]
    return nearness(real) / float(np.mean(shuffled))
