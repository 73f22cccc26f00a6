"""How far a proxy's chances may be out, for proxies that have no measure of their own doubt."""

import numpy as np

from fairslate.core.arrays import Floats, Group, Integers
from fairslate.core.pool import Draw, Measure
from fairslate.core.votes import AGREE, Votes

#: The standard error of a statement's predicted share where no real vote can test it, and its least value.
UNTESTED, LEAST = 0.15, 0.02
#: The spread, in log odds, of people's readiness to agree beyond what a proxy knows of them.
_HABIT = 0.6
_FEWEST_PAIRS = 100


def share_error(votes: Votes, chances: Floats) -> float:
    """The typical gap between a statement's predicted share and its real one, less what luck explains."""
    misses = (votes.value == AGREE) - chances
    counts = votes.per_statement()
    if (pairs := int(counts @ (counts - 1))) < _FEWEST_PAIRS:
        return UNTESTED
    together = np.square(np.bincount(votes.statement, misses)).sum() - misses @ misses
    return float(np.sqrt(max(together / pairs, LEAST**2)))


def draw_around(chances: Measure, errors: Floats) -> Draw:
    """Plausible chances: each statement's share moves by its error, and each person has a habit."""

    def draw(columns: Integers, group: Group, rng: np.random.Generator) -> Floats:
        usual = chances(columns, group)
        slope = (usual * (1 - usual)).mean(axis=1).clip(0.05)
        shifts = errors[columns] / slope * rng.standard_normal(len(columns))
        # Noise in the log odds draws chances towards a half, so they are sharpened to match.
        log_odds = np.log((usual + 1e-6) / (1 - usual + 1e-6)) * np.sqrt(1 + np.pi / 8 * _HABIT**2)
        log_odds += shifts[:, None] + _HABIT * rng.standard_normal(len(group))
        return 0.5 + 0.5 * np.tanh(log_odds / 2)

    return draw
