"""Which side of a proposal each answer takes, and how far a count of a side can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from fairslate.core.arrays import Flags, Floats, Integers
from fairslate.core.intervals import Interval, Z
from fairslate.core.weights import effective_size
from fairslate.keypoints.space import Space
from fairslate.oracles.proxies.word_judge import Judge
from fairslate.text.claims import negation_of
from fairslate.text.replies import reply_in

SIDES = ("for", "against", "neither")
#: The judge reads this many answers. The sides of the others are inferred from those that they are like.
MOST_JUDGED = 600
#: A lean is above 0 for an answer that is for. An answer whose lean is nearer to 0 than this takes no side.
UNDECIDED = 0.4
#: The judge's leans may all be off by this much, in either direction.
BIAS = 2.5
#: The lean of a side that is stated outright, or set by the facilitator.
CERTAIN = 20.0
# The lean that the judge gives to a clear answer.
_CLEAR = 8.0
# The like answers' leans count beside an answer's own, but never enough to overturn a clear one.
_MOST_BORROWED = 3.0
_SHRINKAGE = 1.0
# What entailment, neutrality and contradiction count for in a lean. Chances under `_NOISE` tell nothing.
_LABEL_WEIGHTS, _NOISE, _CLEARLY = (0.2, 0, -0.95), 1e-4, 0.8
# Others borrow an answer's side, and hardly how sure the judge was of it.
_LENT, _HALF_SURE = 7.0, 1.5
# The log odds that a side is right, for each unit of lean.
_STEEPNESS = 1.3


@dataclass(frozen=True, eq=False)
class Sides:
    """Each answer's lean towards the `proposal`, or NaN for a non-answer, and whether the judge read it."""

    proposal: str
    leans: Floats
    judged: Flags

    def of(self, answer: int) -> str:
        """One of `SIDES`, or nothing for a non-answer."""
        return side_of(self.leans[answer])

    def split(self, answers: Integers, people: Integers, weights: Floats) -> dict[str, Interval]:
        """How much weight is on each side among the writers of some answers. The last two are by answer.

        An interval allows for a bias in the judge, for its slips on single answers, and for the sampling.
        """
        answers = answers[~np.isnan(self.leans[answers])]
        _, first, who = np.unique(people[answers], return_index=True, return_inverse=True)
        leans, weight = np.bincount(who, self.leans[answers]) / np.bincount(who), weights[answers[first]]
        total, read = float(weight.sum()), self.judged[answers]
        sample = max(1, effective_size(weights[answers[read]]))
        taken = np.array([side_of(lean) for lean in leans])
        split = {}
        for side in SIDES:
            count = float(weight[taken == side].sum())
            chances = np.array([_chance_of(side, leans + shift) for shift in (-BIAS, 0, BIAS)])
            variance = np.square(weight) @ (chances[1] * (1 - chances[1]))
            variance += (
                (count + 1) * (total - count + 1) / sample * (len(read) - read.sum()) / max(1, len(read))
            )
            expected, slips = chances @ weight, Z * variance**0.5
            low = expected[1] - np.hypot(expected[1] - expected.min(), slips)
            high = expected[1] + np.hypot(expected.max() - expected[1], slips)
            split[side] = Interval(count, float(np.clip(low, 0, count)), float(np.clip(high, count, total)))
        return split


def side_of(lean: float) -> str:
    return "" if np.isnan(lean) else "neither" if abs(lean) < UNDECIDED else "for" if lean > 0 else "against"


def _chance_of(side: str, leans: Floats) -> Floats:
    for_, against = expit(_STEEPNESS * (leans - UNDECIDED)), expit(_STEEPNESS * (-leans - UNDECIDED))
    return {"for": for_, "against": against, "neither": 1 - for_ - against}[side]


def leans_towards(proposal: str, texts: Sequence[str], judge: Judge) -> Floats:
    """How much more each text contradicts the proposal's opposite than the proposal.

    The judge is quick to see a contradiction in any claim. That habit cancels out between the two. A reason
    seldom entails the claim that it is given for, so entailment counts for little.
    """
    towards = judge([(text, proposal) for text in texts])
    # Whatever clearly bears out the proposal contradicts its opposite, and the judge need not be asked.
    away, unclear = towards[:, ::-1].copy(), np.flatnonzero(towards[:, 0] < _CLEARLY)
    opposite = negation_of(proposal)
    away[unclear] = judge([(texts[at], opposite) for at in unclear.tolist()])
    return np.log((towards + _NOISE) / (away + _NOISE)) @ _LABEL_WEIGHTS


def judge_sides(
    proposal: str, texts: Sequence[str], space: Space, said: Integers, judge: Judge, *, asked: bool, seed: int
) -> Sides:
    """The side of each of a question's answers. `said` are the positions of those that are no non-answer.

    If the proposal is what the question `asked`, a leading "Yes" or "No" settles the side.
    """
    leans, judged = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
    replies = np.array([reply_in(text) for text in texts], float)
    stated = np.flatnonzero((np.abs(replies) == 1) & asked)
    distinct, first, which = np.unique(np.array(texts, object)[said], return_index=True, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(said))
    # Answers are drawn, and not distinct texts, so that a much repeated text is likely to be read.
    sample = np.sort(np.array(list(dict.fromkeys(which[order].tolist()))[:MOST_JUDGED], np.intp))
    drawn = said[first[sample]]
    own, unstated = _CLEAR * replies[drawn], ~np.isin(drawn, stated)
    own[unstated] = leans_towards(proposal, distinct[sample[unstated]].tolist(), judge)
    leans[said] = _carry(own, space[said[first]], sample)[which]
    judged[said] = np.isin(which, sample)
    leans[(replies == 0) & (np.abs(leans) < _MOST_BORROWED)] = 0
    leans[stated], judged[stated] = CERTAIN * replies[stated], True
    return Sides(proposal, leans, judged)


def _carry(own: Floats, space: Space, sample: Integers) -> Floats:
    """Everyone's lean, from the sample's `own`, by a ridge regression on how alike the texts are.

    Predictions huddle near their mean, which would shrink a minority. So an unread text takes the lean that
    has the same rank in the sample as its prediction has among the sample's held-out predictions.
    """
    inverse = np.linalg.inv(space[sample].similarities(space[sample]) + _SHRINKAGE * np.eye(len(sample)))
    lent = _LENT * np.tanh(own / _HALF_SURE)
    slopes = inverse @ lent
    held_out = lent - slopes / np.diag(inverse)
    blended = (own + held_out.clip(-_MOST_BORROWED, _MOST_BORROWED)) / 2
    among = space[sample]
    predicted = space.meaning @ (among.meaning.T @ slopes) + space.wording @ (among.wording.T @ slopes)
    leans = np.interp(predicted, np.sort(held_out), np.sort(blended))
    leans[sample] = blended
    return leans
