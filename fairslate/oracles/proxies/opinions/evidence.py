"""What other people's answers and one person's history say about each choice of a question."""

from __future__ import annotations

import numpy as np
from scipy.linalg import lapack

from fairslate.oracles.proxies.opinions.tallies import STEPS, ChoiceLayout, Floats, Ints, Tallies, block

# A share is smoothed as if this many more people had answered as they do on like questions.
SMOOTHING = 4.0
# An association seen in this many people counts half.
DOUBT = 12.0
RIDGE = 1.0
# These bound the cost a person. Beyond them, only the best connected questions are used.
MAX_HISTORY = 48
MAX_STEPPING_STONES = 128

#: The sources of evidence, each with the weight that it gets where there is nobody to learn from.
SOURCES = {
    "log share": 1.0,
    "log share, when many answered": 0.0,
    "log share on like questions": 0.0,
    "share": 0.0,
    "off the scale": 0.0,
    "answers": 1.0,
    "answers, relative to the share": 0.0,
    "attributes": 1.0,
    "attributes, relative to the share": 0.0,
    "answers, in one step": 0.0,
    "attributes, in one step": 0.0,
    "answers, in two steps": 0.0,
    "attributes, in two steps": 0.0,
    "leaning": 0.0,
    "leaning, squared": 0.0,
    "habit": 1.0,
    "habit on like questions": 0.0,
    "leaning on like questions": 0.0,
    "leaning on the same scale": 0.0,
    "strength": 0.0,
    "refusals": 0.0,
}
_COLUMN = {name: column for column, name in enumerate(SOURCES)}


class Evidence:
    """Reads evidence about one person from the tallies, less that person's own cells, `own`.

    `history` and `attributes` are the cells that may be known of them, and `targets` the items to
    predict. `cold` reads as if nobody had answered the targets.
    """

    def __init__(
        self,
        layout: ChoiceLayout,
        tallies: Tallies,
        own: Ints,
        history: Ints,
        attributes: Ints,
        targets: Ints,
        cold: bool,
    ) -> None:
        self.layout, self.tallies, self.own, self.targets, self.cold = layout, tallies, own, targets, cold
        self.mine = np.zeros(len(layout.item), np.float32)
        self.mine[own] = 1
        self.history = self._most_telling(history)
        self.given = np.concatenate([self.history, attributes])
        # The cells of the past questions come first, then those of the attributes, then the targets'.
        self.items = np.concatenate([layout.item[self.given], targets])
        self.cells, sizes = layout.cells(self.items), layout.size[self.items]
        self.starts, self.item_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
        self.past, self.known = (
            slice(0, sizes[: len(self.history)].sum()),
            slice(0, sizes[: len(self.given)].sum()),
        )
        self.new = slice(self.known.stop, None)
        self.target_of = self.item_of[self.new] - len(self.given)
        self.chosen = self.starts[: len(self.given)] + self.given - layout.start[layout.item[self.given]]

    def table(self) -> Floats:
        """A row for each cell of the targets, and a column for each of `SOURCES`."""
        found = self._shares()
        if len(self.given):
            self.surprise = -self.share[self.known]
            self.surprise[self.chosen] += 1
            found |= {} if self.cold else self._regressions() | self._paths()
        if len(self.history):
            found |= self._habits()
        table = np.zeros((len(SOURCES), len(self.target_of)))
        for name, values in found.items():
            table[_COLUMN[name]] = values
        return table.T

    def _per_item(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)[self.item_of]

    def _shares(self) -> dict[str, Floats]:
        """How often others chose each cell, here and on questions with the same choices."""
        layout, cells, new = self.layout, self.cells, self.new
        counts = self.tallies.single[cells] - self.mine[cells]
        own_labels = np.bincount(layout.label[self.own], minlength=len(self.tallies.by_label))
        elsewhere = (self.tallies.by_label - own_labels)[layout.label[cells]] - counts
        if self.cold:
            counts[new] = 0
        on_scale = layout.on_scale[cells] * 1.0
        # Few people refuse, so a choice off the scale starts with a tenth of the weight.
        elsewhere += np.where((on_scale > 0) | (self._per_item(on_scale) == 0), 2.0, 0.2)
        prior, answered = elsewhere / self._per_item(elsewhere), self._per_item(counts)
        share = (counts + SMOOTHING * prior) / (answered + SMOOTHING)
        place = (layout.place[cells] - self._per_item(share * layout.place[cells])) * on_scale
        self.share = share.astype(np.float32)
        #: Each cell's place on its scale, in standard deviations from the mean.
        self.lean = (place / np.sqrt(self._per_item(share * place**2) + 0.05)).astype(np.float32)
        return {
            "log share": np.log(share[new]),
            "log share, when many answered": np.log(share[new]) * answered[new] / (answered[new] + DOUBT),
            "log share on like questions": np.log(prior[new]),
            "share": share[new],
            "off the scale": 1 - on_scale[new],
        }

    def _regressions(self) -> dict[str, Floats]:
        """The best linear prediction of each target cell from the known ones."""
        known, past, new, share = self.known, self.past, self.new, self.share
        member = (self.item_of[:, None] == np.arange(len(self.items))).astype(np.float32)
        given = member[known, : len(self.given)]
        joint = block(self.tallies.together, self.cells[known], self.cells)
        joint -= self.mine[self.cells[known], None] * self.mine[self.cells]
        # Covariances among the people who answered both questions, shrunk toward none.
        by_item = joint @ member
        joint -= by_item @ (member.T * share)
        joint -= (given * share[known, None]) @ (given.T @ joint)
        covariance = joint * (given @ (1 / (given.T @ by_item + DOUBT)) @ member.T)

        same = given @ given.T
        among = (
            covariance[:, known] * (1 - same)
            - same * share[known, None] * share[known]
            + np.diag(share[known])
        )
        weights, found = _solve(among, self.surprise, RIDGE / 4), {}
        for name, part in (("answers", past), ("attributes", slice(past.stop, known.stop))):
            found[name] = weights[part] @ covariance[part, new]
            found[f"{name}, relative to the share"] = np.log(
                np.maximum(1 + found[name] / (share[new] + 0.05), 0.3)
            )
        if count := len(self.history):
            # The same along the scales: one number for each pair of questions, which few people can pin down.
            leans = member * self.lean[:, None]
            along = leans[past, :count].T @ covariance[past] @ leans
            np.fill_diagonal(along, 1)
            expected = (
                _solve(along[:, :count], self.lean[self.chosen[:count]], RIDGE) @ along[:, len(self.given) :]
            )
            found["leaning"] = expected[self.target_of] * self.lean[new]
            found["leaning, squared"] = found["leaning"] ** 2
        return found

    def _paths(self) -> dict[str, Floats]:
        """How far the history and the attributes pull along each target's scale, in one step and in two.

        Few people may have answered both a past question and the target. Many more have answered one
        of them and some third question, so the two-step path is far less noisy.
        """
        layout, tallies, targets, axes = self.layout, self.tallies, self.targets, self.layout.axis[self.given]
        place, placed = layout.places(self.own)
        overlap = tallies.both[targets].sum(0) - placed[targets].sum() * placed
        stones = np.argsort(-overlap, kind="stable")[: min(MAX_STEPPING_STONES, np.count_nonzero(overlap))]
        rows, columns = np.concatenate([targets, axes]), np.concatenate([stones, axes])

        answered = tallies.both.diagonal() - placed + 1
        mean = (tallies.sums.diagonal() - place) / answered
        spread = np.sqrt(
            np.maximum((tallies.products.diagonal() - place**2) / answered - mean**2, 0) + 0.1 * STEPS**2
        )
        r, c = rows[:, None], columns
        both = block(tallies.both, rows, columns) - placed[r] * placed[c]
        covariance = block(tallies.products, rows, columns) - place[r] * place[c]
        covariance -= (block(tallies.sums, rows, columns) - place[r] * placed[c] - both * mean[r]) * mean[c]
        covariance -= (block(tallies.sums, columns, rows).T - placed[r] * place[c]) * mean[r]
        correlation = covariance / ((both + DOUBT) * spread[r] * spread[c]) * (r != c)

        known_place, known = layout.places(self.given)
        score, is_past = (
            ((known_place - mean) * known / spread)[axes],
            np.arange(len(axes)) < len(self.history),
        )
        scores = np.array([score * is_past, score * ~is_past]) / np.sqrt(len(axes) / 9 + 0.5)
        to_targets, count = correlation[: len(targets)].T, len(stones)
        pulls = {
            "one step": scores @ to_targets[count:],
            "two steps": scores @ correlation[len(targets) :, :count] @ to_targets[:count] / 3,
        }
        return {
            f"{source}, in {path}": pull[row, self.target_of] * self.lean[self.new]
            for path, pull in pulls.items()
            for row, source in enumerate(("answers", "attributes"))
        }

    def _habits(self) -> dict[str, Floats]:
        """The person's own tendencies, which need nobody who answered both questions."""
        layout, past, new, count, of = self.layout, self.past, self.new, len(self.history), self.target_of
        label, leaning = layout.label[self.cells], self.lean[self.chosen[:count]]
        alike = layout.alike[self.items[:count, None], self.targets]
        same_scale = label[self.starts[:count], None] == label[self.starts[len(self.given) :]]
        like = alike * same_scale
        habit = (label[past, None] == label[new]) * self.surprise[past, None]
        strength, off_scale = np.abs(layout.place[self.cells]), ~layout.on_scale[self.cells]
        return {
            "habit": habit.sum(0) / (2 + same_scale.sum(0))[of],
            "habit on like questions": (habit * like[:, of][self.item_of[past]]).sum(0)
            / (1 + like.sum(0))[of],
            "leaning on like questions": (leaning @ alike / (1 + alike.sum(0)))[of] * self.lean[new],
            "leaning on the same scale": (leaning @ like / (1 + like.sum(0)))[of] * self.lean[new],
            "strength": self.surprise[past] @ strength[past] / (4 + count) * strength[new],
            "refusals": self.surprise[past] @ off_scale[past] / (4 + count) * off_scale[new],
        }

    def _most_telling(self, history: Ints) -> Ints:
        if len(history) <= MAX_HISTORY:
            return history
        layout, mine = self.layout, self.mine
        if self.cold:
            worth = layout.alike[layout.item[history][:, None], self.targets].sum(axis=1)
        else:
            cells, sizes = layout.cells(self.targets), layout.size[self.targets]
            starts, counts = np.cumsum(sizes) - sizes, self.tallies.single[cells] - mine[cells]
            share = (counts + 1) / np.repeat(np.add.reduceat(counts + 1, starts), sizes)
            joint = block(self.tallies.together, history, cells) - np.outer(mine[history], mine[cells])
            expected = np.repeat(np.add.reduceat(joint, starts, axis=1), sizes, axis=1) * share
            worth = ((joint - expected) ** 2 / (expected + 1)).sum(axis=1)
        return history[np.sort(np.argsort(-worth, kind="stable")[:MAX_HISTORY])]


def _solve(covariance: Floats, values: Floats, ridge: float) -> Floats:
    # Pairs seen in different people need not make a valid covariance matrix; enough ridge always does.
    half = np.eye(len(values), dtype=np.float32) * (ridge / 2)
    while lapack.spotrf(covariance + half, clean=False)[1]:
        half *= 2
    return lapack.sposv(covariance + 2 * half, values)[1]
