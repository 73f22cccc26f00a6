"""Camps in a latent opinion space. People approve the statements that lie near them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.scenarios.synthetic.population import Idea, Population

_STANCES = ("far less", "less", "no change in", "more", "far more")
_STANCE_EDGES = (-0.75, -0.25, 0.25, 0.75)
_SENTENCES = (
    "We need {}.",
    "I want to see {}.",
    "The plan should bring {}.",
    "Let us have {}.",
    "What would help most is {}.",
    "I would vote for {}.",
)
_PLATITUDES = (
    "We should strike a fair balance on {}.",
    "Everyone deserves a say on {}.",
    "Decisions on {} should be made with care.",
)


@dataclass(frozen=True)
class OpinionSpace:
    """A topic on which any point is a statement, approved by those within its reach."""

    axes: tuple[str, ...]
    reach: float
    platitudes: float
    middle: np.ndarray
    radius: float

    def draft(self, opinion: np.ndarray, said: Collection[int], rng: np.random.Generator) -> Idea:
        key = int(rng.integers(2**62))
        if rng.random() < self.platitudes:
            place = self.middle + 0.1 * (opinion - self.middle)
            reach = self.radius * rng.uniform(0.9, 1.2)
            text = _PLATITUDES[key % len(_PLATITUDES)].format(_listed(self.axes))
        else:
            place = opinion
            reach = self.reach * float(rng.lognormal(0, 0.25))
            text = _SENTENCES[key % len(_SENTENCES)].format(stance_at(place, self.axes))
        return Idea(key, text, np.array(place), reach)

    def appeal(self, idea: Idea, opinions: np.ndarray) -> np.ndarray:
        gap = opinions - idea.place
        return idea.reach - np.sqrt(np.einsum("id,id->i", gap, gap))


def stance_at(place: np.ndarray, axes: Sequence[str]) -> str:
    """A point in words.

    >>> stance_at(np.array([0.9, -0.4]), ["housing", "parking"])
    'far more housing and less parking'
    """
    stances = np.digitize(place, _STANCE_EDGES)
    return _listed([f"{_STANCES[stance]} {axis}" for stance, axis in zip(stances, axes, strict=True)])


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def spread_out(count: int, dimensions: int) -> np.ndarray:
    """Default centres for `count` camps: evenly round the unit circle, or along the line."""
    centres = np.zeros((count, dimensions))
    if dimensions == 1:
        centres[:, 0] = np.linspace(-1, 1, count) * max(1, (count - 1) * 0.75)
    else:
        angles = np.pi / 4 + 2 * np.pi * np.arange(count) / count
        centres[:, 0], centres[:, 1] = np.cos(angles), np.sin(angles)
    return centres


def apportion(shares: np.ndarray, n: int) -> np.ndarray:
    """Whole camp sizes that add up to n, by largest remainder, so that 20% is 20% on every seed."""
    exact = shares / shares.sum() * n
    sizes = np.floor(exact + 1e-9).astype(int)
    sizes[np.argsort(sizes - exact, kind="stable")[: n - sizes.sum()]] += 1
    return sizes


def correlated_attributes(
    opinions: np.ndarray, levels: Mapping[str, Sequence[str]], correlation: float, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Attributes cut, in equal parts, from scores that correlate with one opinion axis each, in turn."""
    attributes = {}
    for index, (name, values) in enumerate(levels.items()):
        axis = opinions[:, index % opinions.shape[1]]
        leaning = (axis - axis.mean()) / (axis.std() or 1)
        score = correlation * leaning + np.sqrt(1 - correlation**2) * rng.standard_normal(len(axis))
        rank = np.argsort(np.argsort(score, kind="stable"))
        attributes[name] = np.array(values)[rank * len(values) // len(axis)]
    return attributes


def draw_camps(
    sizes: np.ndarray, centres: np.ndarray, spreads: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Everyone's opinion and camp, in random order, so that a person's number gives nothing away."""
    camp = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    scatter = rng.standard_normal((len(camp), centres.shape[1]))
    return centres[camp] + spreads[camp, None] * scatter, camp


def in_space(
    opinions: np.ndarray,
    camp: np.ndarray,
    camp_names: Sequence[str],
    axes: Sequence[str],
    *,
    reach: float = 0.7,
    fuzz: float = 0.08,
    platitudes: float = 0.0,
) -> Population:
    """A population at these points, writing and approving by distance."""
    middle = opinions.mean(axis=0)
    radius = float(np.quantile(np.linalg.norm(opinions - middle, axis=1), 0.95))
    topic = OpinionSpace(tuple(axes), reach, platitudes, middle, max(radius, reach))
    return Population(opinions, camp, tuple(camp_names), topic, fuzz, axes=tuple(axes))
