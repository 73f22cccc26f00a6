"""Notice votes whose sign is reversed: agree is -1 in Polis's database and +1 in its CSV exports."""

import numpy as np
from numpy.typing import NDArray

from fairslate.core.votes import AGREE, DISAGREE, Votes
from fairslate.scenarios.readers.polis.votes import Cast
from fairslate.scenarios.readers.tables import Labels


def reversed_against_totals(votes: Votes, totals: NDArray[np.float64]) -> bool:
    """Whether the flipped votes are closer to the exported agrees and disagrees, over all statements."""
    counts = np.column_stack([votes.per_statement(AGREE), votes.per_statement(DISAGREE)])
    return bool(np.nansum(abs(counts[:, ::-1] - totals)) < np.nansum(abs(counts - totals)))


def reversed_against_matrix(cast: Cast, matrix: Cast) -> bool:
    """Whether more of the votes that both files hold are opposite than are the same."""
    people = Labels(matrix.participants, matrix.votes.participant).among(cast.participants).astype(np.int64)
    shared = matrix.votes.where(people >= 0)
    _, here, there = np.intersect1d(
        cast.votes.participant.astype(np.int64) * cast.votes.m + cast.votes.statement,
        people[people >= 0] * cast.votes.m + shared.statement,
        assume_unique=True,
        return_indices=True,
    )
    return int((cast.votes.value[here].astype(np.int64) * shared.value[there]).sum()) < 0
