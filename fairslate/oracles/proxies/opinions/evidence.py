"""What other people's answers and one person's history say about each choice of a question."""

from __future__ import annotations

import numpy as np
from scipy import linalg

from fairslate.oracles.proxies.opinions.tallies import Floats, Ints, Layout, Tallies

# A share is smoothed as if this many more people had answered as they do on like questions.
SMOOTHING = 4.0
# An association seen in this many people counts half.
DOUBT = 12.0
RIDGE = 1.0
# Beyond this many past answers only the best associated are used, which bounds the cost a person.
MAX_HISTORY = 48
MAX_STEPPING_STONES = 128

# The sources of evidence, a column each in what `Evidence.of` returns.
SOURCES = (
    "share",
    "share, when many answered",
    "share on like questions",
    "off the scale",
    "answers",
    "answers, relative to the share",
    "attributes",
    "attributes, relative to the share",
    "leaning",
    "leaning, squared",
    "habit",
    "habit on like questions",
    "leaning on like questions",
    "leaning on the same scale",
    "strength",
    "refusals",
    "answers, directly",
    "answers, by way of other questions",
    "attributes, directly",
    "attributes, by way of other questions",
    "share, unlogged",
)


class Evidence:
    """Reads evidence about one person from the tallies, less that person's own row."""

    def __init__(self, layout: Layout, tallies: Tallies) -> None:
        self.layout, self.tallies = layout, tallies

    def of(self, own: Ints, history: Ints, attributes: Ints, targets: Ints, cold: bool = False) -> Floats:
        """A row for each cell of the `targets` items and a column for each of `SOURCES`.

        `own` are the person's cells in the tallies. `history` and `attributes` are the cells that
        may be known of them. `cold` reads as if nobody had answered the targets.
        """
        layout = self.layout
        mine = np.zeros(len(layout.item), np.float32)
        mine[own] = 1
        history = self._most_alike(history, targets) if cold else self._most_telling(history, targets, mine)
        given = np.concatenate([history, attributes])
        items = np.concatenate([layout.item[given], targets])
        cells, sizes = layout.cells(items), layout.size[items]
        starts, item_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(items)), sizes)
        past, known = sizes[: len(history)].sum(), sizes[: len(given)].sum()

        def per_item(values: Floats) -> Floats:
            return np.add.reduceat(values, starts)[item_of]

        counts = self.tallies.single[cells] - mine[cells]
        own_labels = np.bincount(layout.label[own], minlength=len(self.tallies.by_label))
        elsewhere = (self.tallies.by_label - own_labels)[layout.label[cells]] - counts
        if cold:
            counts[known:] = 0
        answered = per_item(counts)
        elsewhere += np.where(
            layout.on_scale[cells] | (per_item(layout.on_scale[cells] * 1.0) == 0), 2.0, 0.2
        )
        prior = elsewhere / per_item(elsewhere)
        share = (counts + SMOOTHING * prior) / (answered + SMOOTHING)

        place = (layout.place[cells] - per_item(share * layout.place[cells])) * layout.on_scale[cells]
        lean = place / np.sqrt(per_item(share * place**2) + 0.05)
        new = slice(known, None)
        out = np.zeros((len(SOURCES), len(cells) - known))
        out[0] = np.log(share[new])
        out[1] = out[0] * answered[new] / (answered[new] + DOUBT)
        out[2] = np.log(prior[new])
        out[3] = ~layout.on_scale[cells[new]]
        out[20] = share[new]
        if not len(given):
            return out.T
        target_of = item_of[new] - len(given)
        if not cold:
            out[16:20] = self._pulls(own, history, attributes, targets)[:, target_of] * lean[new]

        chosen = starts[: len(given)] + given - layout.start[layout.item[given]]
        surprise = -share[:known]
        surprise[chosen] += 1
        joint = self.tallies.together[cells[:known, None], cells] - np.outer(mine[cells[:known]], mine[cells])
        if cold:
            joint[:, known:] = 0
        covariance = _covariance(joint, share, starts, len(given), item_of)

        # The best linear prediction of each target cell from the known ones.
        among = covariance[:, :known].copy()
        same = item_of[:known, None] == item_of[:known]
        among[same] = (np.diag(share[:known]) - np.outer(share[:known], share[:known]))[same]
        weights = _solve(among, surprise, RIDGE / 4)
        for column, part in ((4, slice(0, past)), (6, slice(past, known))):
            out[column] = weights[part] @ covariance[part, new]
            out[column + 1] = np.log(np.maximum(1 + out[column] / (share[new] + 0.05), 0.3))
        if not len(history):
            return out.T

        # The same along the scales: one number for each pair of questions, which few people can pin down.
        h, t = slice(0, len(history)), slice(len(given), None)
        along = np.add.reduceat(covariance[:past] * lean[:past, None], starts[h], axis=0)
        along = np.add.reduceat(along * lean, starts, axis=1)
        np.fill_diagonal(along, 1)
        leaning = lean[chosen[h]]
        expected = (_solve(along[:, h], leaning, RIDGE) @ along[:, t])[target_of]
        out[8] = expected * lean[new]
        out[9] = (expected * lean[new]) ** 2

        # The person's habits, which need nobody who answered both questions.
        alike = layout.alike[items[h, None], targets]
        same_label = layout.label[cells[:past], None] == layout.label[cells[new]]
        same_scale = layout.label[cells[starts[h]], None] == layout.label[cells[starts[t]]]
        habit = same_label * surprise[:past, None]
        like = alike * same_scale
        out[10] = habit.sum(0) / (2 + same_scale.sum(0))[target_of]
        out[11] = (habit * like[item_of[:past]][:, target_of]).sum(0) / (1 + like.sum(0))[target_of]
        out[12] = (leaning @ alike / (1 + alike.sum(0)))[target_of] * lean[new]
        out[13] = (leaning @ like / (1 + like.sum(0)))[target_of] * lean[new]
        strength = np.abs(layout.place[cells])
        out[14] = surprise[:past] @ strength[:past] / (4 + len(history)) * strength[new]
        out[15] = surprise[:past] @ ~layout.on_scale[cells[:past]] / (4 + len(history)) * out[3]
        return out.T

    def _pulls(self, own: Ints, history: Ints, attributes: Ints, targets: Ints) -> Floats:
        """How far the history and the attributes pull along each target's scale, in one step and in two.

        Few people may have answered both a past question and the target. Many more have answered one
        of them and some third question, so the two-step path is far less noisy.
        """
        layout, tallies = self.layout, self.tallies
        place, placed = layout.places(own)
        overlap = tallies.both[targets].sum(0) - placed[targets].sum() * placed
        via = np.argsort(-overlap, kind="stable")[:MAX_STEPPING_STONES]
        given = np.concatenate([history, attributes])
        rows = np.concatenate([targets, layout.axis[given]])
        columns = np.concatenate([via[overlap[via] > 0], layout.axis[given]])

        answered = tallies.both.diagonal() - placed
        mean = (tallies.sums.diagonal() - place) / (answered + 1)
        spread = np.sqrt(
            np.maximum((tallies.products.diagonal() - place**2) / (answered + 1) - mean**2, 0) + 0.1
        )
        r, c = rows[:, None], columns
        both = tallies.both[r, c] - placed[r] * placed[c]
        covariance = tallies.products[r, c] - place[r] * place[c] + both * mean[r] * mean[c]
        covariance -= (tallies.sums[r, c] - place[r] * placed[c]) * mean[c]
        covariance -= (tallies.sums[c, r] - place[c] * placed[r]) * mean[r]
        correlation = covariance / ((both + DOUBT) * spread[r] * spread[c]) * (r != c)

        known_place, known = layout.places(given)
        score = ((known_place - mean) * known / spread)[layout.axis[given]]
        is_past = np.arange(len(given)) < len(history)
        scores = np.array([score * is_past, score * ~is_past])
        to_targets, stones = correlation[: len(targets)].T, len(columns) - len(given)
        one_step = scores @ to_targets[stones:]
        two_steps = scores @ correlation[len(targets) :, :stones] @ to_targets[:stones] / 3
        return np.array([one_step[0], two_steps[0], one_step[1], two_steps[1]]) / np.sqrt(
            len(given) / 9 + 0.5
        )

    def _most_alike(self, history: Ints, targets: Ints) -> Ints:
        alike = self.layout.alike[self.layout.item[history][:, None], targets].sum(axis=1)
        return history[np.sort(np.argsort(-alike, kind="stable")[:MAX_HISTORY])]

    def _most_telling(self, history: Ints, targets: Ints, mine: Floats) -> Ints:
        if len(history) <= MAX_HISTORY:
            return history
        cells = self.layout.cells(targets)
        sizes = self.layout.size[targets]
        starts = np.cumsum(sizes) - sizes
        counts = self.tallies.single[cells] - mine[cells]
        share = (counts + 1) / np.repeat(np.add.reduceat(counts + 1, starts), sizes)
        joint = self.tallies.together[history[:, None], cells] - np.outer(mine[history], mine[cells])
        expected = np.repeat(np.add.reduceat(joint, starts, axis=1), sizes, axis=1) * share
        chi_squared = ((joint - expected) ** 2 / (expected + 1)).sum(axis=1)
        return history[np.sort(np.argsort(-chi_squared, kind="stable")[:MAX_HISTORY])]


def _covariance(joint: Floats, share: Floats, starts: Ints, given: int, item_of: Ints) -> Floats:
    """Covariance of known cells with all cells, among those who answered both, shrunk toward none."""
    rows = item_of[: len(joint)]
    by_row = np.add.reduceat(joint, starts, axis=1)
    by_column = np.add.reduceat(joint, starts[:given], axis=0)
    both = np.add.reduceat(by_row, starts[:given], axis=0)[rows][:, item_of]
    left = share[: len(joint), None]
    return (joint - by_row[:, item_of] * share - left * (by_column[rows] - both * share)) / (both + DOUBT)


def _solve(covariance: Floats, values: Floats, ridge: float) -> Floats:
    # Pairs seen in different people need not make a valid covariance matrix; more ridge always does.
    while True:
        try:
            steadied = covariance + ridge / 2 * np.eye(len(values))
            linalg.cholesky(steadied, check_finite=False)
        except linalg.LinAlgError:
            ridge *= 2
        else:
            return np.linalg.solve(steadied + ridge / 2 * np.eye(len(values)), values)
