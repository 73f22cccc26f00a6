"""A population whose true opinions are known, and the statements that it could write."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.names import unknown
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.scenarios.synthetic.world import World


@dataclass(frozen=True, eq=False)
class Idea:
    """What a statement really means. Only the simulation sees this; the moderator sees the text.

    Statements with one `key` are rewordings of one idea, and exactly the same people approve them.
    `source` is the world's statement, if it is one.
    An idea from outside the topic appeals to person i by `opinions[i] @ slope + offsets[i]`.
    """

    key: int
    text: str
    place: np.ndarray
    reach: float = 0.0
    source: Statement | None = None
    slope: np.ndarray | None = None
    offsets: np.ndarray | None = None


class Topic(Protocol):
    """What there is to say, and who agrees with it."""

    def draft(self, opinion: np.ndarray, said: Collection[int], rng: np.random.Generator) -> Idea | None:
        """An idea for someone with this opinion to put forward, whose key is not in `said`."""

    def appeal(self, idea: Idea, opinions: np.ndarray) -> np.ndarray:
        """How much each person likes the idea. They approve where this, plus their quirk, is above 0."""


@dataclass(frozen=True, eq=False)
class Respondents:
    """What is known of a population of real people. The arrays are the file's statements × people.

    Attributes:
        scenario: their personae, without the hidden votes.
        answers: everyone's vote before anyone has influenced them. It is `real`, or else drawn from a proxy.
        hidden: real votes that play no part in a run, and so can judge it.
        held_back: the statements that no participant posts.
    """

    scenario: Scenario
    answers: np.ndarray
    real: np.ndarray
    hidden: np.ndarray
    held_back: frozenset[int]


@dataclass(frozen=True, eq=False)
class Population:
    """People's starting opinions (people × dimensions), their camps and their visible attributes.

    A person's quirk about an idea is logistic noise of scale `fuzz`, drawn once and kept.
    """

    opinions: np.ndarray
    camp: np.ndarray
    camp_names: tuple[str, ...]
    topic: Topic
    fuzz: float = 0.0
    attributes: Mapping[str, np.ndarray] = field(default_factory=dict)
    views: Mapping[str, str] = field(default_factory=dict)
    axes: tuple[str, ...] = ()
    question: str = ""
    credit: str = ""
    world: World | None = None
    respondents: Respondents | None = None

    @property
    def n(self) -> int:
        return len(self.opinions)

    def members(self, group: str, setting: str = "group") -> np.ndarray:
        """Flags for a camp, or for the people with an attribute's value, written `age=young`."""
        if group in self.camp_names:
            return self.camp == self.camp_names.index(group)
        name, _, value = (part.strip() for part in group.rpartition("="))
        if name in self.attributes and (flags := self.attributes[name] == value).any():
            return flags
        pairs = [f"{name}={v}" for name, values in self.attributes.items() for v in np.unique(values) if v]
        raise unknown(f"group in {setting}:", group, [*self.camp_names, *pairs])

    @classmethod
    def from_approvals(
        cls,
        approvals: np.ndarray,
        texts: Sequence[str] | None = None,
        camps: Sequence[str] | np.ndarray | None = None,
    ) -> "Population":
        """A population from a people × statements matrix, with each person's camp if it is known.

        An opinion is then a row of the matrix, scaled so that two people are at most 1 apart. Influence
        mixes rows, and a person approves a statement while their entry is above the halfway mark.
        """
        matrix = np.asarray(approvals, dtype=bool)
        if matrix.ndim != 2 or not matrix.size:
            raise InputError(f"Approvals must be a people × statements matrix, not of shape {matrix.shape}.")
        n, m = matrix.shape
        if texts is not None and len(texts) != m:
            raise InputError(f"There are {len(texts)} texts for {m} statements. Give one text a column.")
        if camps is not None and len(camps) != n:
            raise InputError(f"There are {len(camps)} camps for {n} people. Give one camp a row.")
        opinions = matrix.astype(np.float32) / np.float32(np.sqrt(m))
        names, camp = np.unique(np.asarray(["everyone"] * n if camps is None else camps), return_inverse=True)
        topic = Catalogue.over(opinions, texts or [""] * m, np.eye(m) * np.sqrt(m), np.full(m, -0.5))
        return cls(opinions, camp, tuple(str(name) for name in names), topic)


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A topic with a fixed list of statements, whose appeal is linear in opinion."""

    ideas: tuple[Idea, ...]
    weights: np.ndarray
    biases: np.ndarray
    middle: np.ndarray

    @classmethod
    def over(
        cls, opinions: np.ndarray, texts: Sequence[str], weights: np.ndarray, biases: np.ndarray
    ) -> "Catalogue":
        """Place each statement at the mean opinion of those to whom it appeals."""
        sample = opinions[:: max(1, len(opinions) // 5000)]
        likes = (sample @ weights.T + biases > 0) + 1e-9
        places = likes.T @ sample / likes.sum(axis=0)[:, None]
        ideas = tuple(Idea(j, text, places[j]) for j, text in enumerate(texts))
        return cls(ideas, weights, biases, sample.mean(axis=0))

    def keenness(self, opinion: np.ndarray) -> np.ndarray:
        """How much more someone with this opinion likes each statement than the average person does."""
        return self.weights @ (opinion - self.middle)

    def draft(self, opinion: np.ndarray, said: Collection[int], rng: np.random.Generator) -> Idea | None:
        appeal = self.weights @ opinion + self.biases
        unsaid = np.ones(len(self.ideas), dtype=bool)
        unsaid[[key for key in said if key < len(unsaid)]] = False
        liked = np.flatnonzero(unsaid & (appeal > 0))
        return self.ideas[rng.choice(liked)] if len(liked) else None

    def appeal(self, idea: Idea, opinions: np.ndarray) -> np.ndarray:
        weights = self.weights[idea.key]
        used = np.flatnonzero(weights)
        return opinions[:, used] @ weights[used] + self.biases[idea.key]


def cluster(opinions: np.ndarray, count: int) -> tuple[np.ndarray, tuple[str, ...]]:
    """Camps found by k-means, named A, B, … from the largest down."""
    from scipy.cluster.vq import kmeans, vq

    sample = opinions[:: max(1, len(opinions) // 3000)].astype(float)
    # A fixed seed, so that the same people always fall into the same camps.
    centres, _ = kmeans(sample, min(count, len(sample)), iter=5, seed=0)
    label = vq(opinions.astype(float), centres)[0]
    sizes = np.bincount(label)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return rank[label], tuple(camp_name(index) for index in range(np.count_nonzero(sizes)))


def camp_name(index: int) -> str:
    return chr(ord("A") + index) if index < 26 else f"camp {index + 1}"
