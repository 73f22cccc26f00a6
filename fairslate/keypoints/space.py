"""How alike texts are: in their keywords and, where embeddings are named, in their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from fairslate.core.arrays import Floats, Integers
from fairslate.core.scenario import Embed
from fairslate.text.keywords import Keywords
from fairslate.text.tfidf import unit_rows

#: The keywords' part in a similarity. The rest is the embeddings'.
KEYWORDS = 0.55
#: With fewer distinct texts, their mean is too much each one's own to be taken for what they all share.
FEWEST_FOR_A_MEAN = 20
# A word that only one text has, such as a name or a typing slip, would otherwise drown those that it shares.
_UNSHARED = 0.5


@dataclass(frozen=True, eq=False)
class Space:
    """A row for each text. The product of two rows, over both matrices, is a similarity of at most 1."""

    meaning: Floats
    wording: sparse.csr_array

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: Integers | slice) -> "Space":
        return Space(self.meaning[rows], self.wording[rows])

    def similarities(self, other: "Space") -> Floats:
        """These texts × the other's."""
        return self.meaning @ other.meaning.T + (self.wording @ other.wording.T).toarray()

    def sums(self, parts: sparse.csr_array) -> "Space":
        """A row of unit length for each row of `parts`, which says how much of each text it is made of."""
        meaning, wording = parts @ self.meaning, parts @ self.wording
        lengths = np.sqrt(np.square(meaning).sum(axis=1) + wording.multiply(wording).sum(axis=1))
        scale = sparse.diags_array(1 / lengths.clip(1e-3))
        return Space(scale @ meaning, sparse.csr_array(scale @ wording))

    def means(self, group: Integers, count: int) -> "Space":
        """The mean of each of `count` groups. A text of group -1 is in none."""
        rows = np.flatnonzero(group >= 0)
        weights = 1 / np.bincount(group[rows])[group[rows]]
        shares = sparse.csr_array((weights, (group[rows], rows)), (count, len(self)), np.float32)
        return Space(shares @ self.meaning, shares @ self.wording)


def space_of(
    texts: Sequence[str],
    keywords: Keywords,
    embed: Embed | None,
    question: str = "",
    answers: int | None = None,
) -> Space:
    """Every answer is about the question, so that and all else that they share is taken out.

    `answers` is how many of the first texts are answers, if not all.
    """
    wording = unit_rows([keywords.of(text) for text in texts]).astype(np.float32)
    wording.data[np.bincount(wording.indices)[wording.indices] == 1] *= _UNSHARED
    wording.data /= np.repeat(linalg.norm(wording, axis=1), np.diff(wording.indptr)).clip(1e-6)
    if embed is None:
        return Space(np.zeros((len(texts), 0), np.float32), wording)
    meaning = np.array(embed(texts), np.float32)
    shared = [*(embed([question]) if question else ())]
    if len(set(texts[:answers])) >= FEWEST_FOR_A_MEAN:
        shared.append(meaning[:answers].mean(axis=0))
    if shared:
        axes = np.linalg.qr(np.transpose(shared))[0].astype(np.float32)
        meaning -= meaning @ axes @ axes.T
    lengths = np.sqrt(np.einsum("ij,ij->i", meaning, meaning))
    meaning *= (1 - KEYWORDS) ** 0.5 / np.maximum(lengths, 1e-2)[:, None]
    return Space(meaning, wording * np.float32(KEYWORDS**0.5))
