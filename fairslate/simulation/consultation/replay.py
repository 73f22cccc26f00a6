"""What a report needs to replay a run: a sample of people on a flat map, round by round."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.arrays import Flags, Floats, Group
from fairslate.simulation.consultation.truth import Truth

MOST_DRAWN = 600


@dataclass(frozen=True, eq=False)
class Frame:
    """The sampled people, and the statements in `seats`, when one round's slate was published."""

    round: int
    people: Floats
    present: Flags
    covered: Flags
    seats: tuple[int, ...]
    places: Floats


class Replay:
    """Opinions in one or two dimensions are drawn as they are, and others on their two main axes."""

    def __init__(self, truth: Truth, rng: np.random.Generator) -> None:
        population = truth.population
        self.sample: Group = np.sort(rng.permutation(population.n)[:MOST_DRAWN])
        self.frames: list[Frame] = []
        start = population.opinions[self.sample]
        dimensions = start.shape[1]
        self._origin, self._axes = np.zeros(dimensions), np.eye(dimensions, 2)
        self.labels = (*population.axes, "", "")[:2]
        if dimensions > 2:
            self._origin = start.mean(axis=0)
            self._axes = np.linalg.svd(start - self._origin, full_matrices=False)[2][:2].T
            self.labels = ("main axis of opinion", "second axis")
        # People on a line are scattered up and down a little, or they would hide one another.
        self._scatter = np.outer(rng.uniform(-0.3, 0.3, len(start)), [0, dimensions == 1])

    def add(self, truth: Truth, present: Flags, seats: Sequence[int]) -> None:
        places = np.array([truth.ideas[seat].place for seat in seats]).reshape(len(seats), len(self._origin))
        frame = Frame(
            len(self.frames) + 1,
            (truth.opinions[self.sample] - self._origin) @ self._axes + self._scatter,
            present[self.sample],
            truth.approvals[list(seats)][:, self.sample].sum(axis=0) > 0,
            tuple(seats),
            (places - self._origin) @ self._axes,
        )
        self.frames.append(frame)
