"""A population and everything that it has said."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fairslate.core import bits
from fairslate.core.arrays import Bits, Floats, Group, Integers
from fairslate.core.column_map import MappedColumn
from fairslate.core.errors import InputError
from fairslate.core.masking import Masking
from fairslate.core.matrices import GivenChances, attributes_in, boolean_matrix, chance_matrix, names_in
from fairslate.core.notebook import html_table
from fairslate.core.persona import Answer, Attribute, Opinion, Persona
from fairslate.core.pool import Pool
from fairslate.core.question import Question
from fairslate.core.statement import Reason, SetAside, Statement
from fairslate.core.votes import AGREE, DISAGREE, Ratings, Tally, Votes
from fairslate.core.weights import effective_size, whole

#: A candidate needs this many real votes, or n/5 if that is fewer.
ENOUGH_VOTES = 20
#: Gives texts a row of unit length each.
Embed = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class Source:
    """Where a scenario came from, and what reading it involved.

    `detected` holds each guess of the reader, such as the encoding, in words. `warnings` are those of the
    `notes` that change what a result means. `columns` says how each column of a table was read.
    `empty_answers` counts, for each question, the cells that were left out, by what they held.
    By statement id, `exported` has the agrees and disagrees that the input itself states, and `uncounted`
    those cast by people who were left out. `census` has the population's shares, by attribute and value.
    `masking` is None until the texts have been searched for personal details.
    """

    title: str = ""
    description: str = ""
    attribution: str = ""
    fictional: bool = False
    participants_left_out: int = 0
    notes: tuple[str, ...] = ()
    detected: Mapping[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    columns: tuple[MappedColumn, ...] = ()
    empty_answers: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    exported: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    uncounted: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    census: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    masking: Masking | None = None

    def may_quote(self, text: str) -> bool:
        """Whether a written answer may be chosen as a quote or a candidate. It is counted either way."""
        return self.masking is None or self.masking.may_quote(text)


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """Participants, candidate statements, and opinions in one of three forms.

    `ballots` are complete approvals, a row of bits a statement. `votes` and `ratings` may have gaps.
    Grades of agreement in words are `ratings`, and are repeated without their grades in `votes`.
    With none of them there is only free text, in `answers` and the statements.
    `aside_votes` has a column for each statement in `set_aside`: they still say who is like whom.
    `weights` are each participant's survey weight, above 0. Without them everyone counts once.
    `embed` is there if the user has named embeddings. In a `sampled` design, such as Remesh's, people vote on
    a few of each other's answers, so that no statement is set aside for having few votes.
    `questions` are those of a survey, in its order, whether or not statements were made from them.
    `chances` are the caller's own predictions of unseen votes, which take the place of the default proxy.
    """

    participants: Sequence[str]
    statements: Sequence[Statement]
    ballots: Bits | None = None
    votes: Votes | None = None
    ratings: Ratings | None = None
    attributes: tuple[Attribute, ...] = ()
    answers: tuple[Answer, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    aside_votes: Votes | None = None
    source: Source = field(default_factory=Source)
    weights: Floats | None = None
    embed: Embed | None = None
    sampled: bool = False
    questions: tuple[Question, ...] = ()
    chances: GivenChances | None = None

    def __post_init__(self) -> None:
        if self.ballots is not None:
            bits.prepare_counting(self.ballots)
        if self.weights is not None:
            weights = np.asarray(self.weights, float)
            if weights.shape != (self.n,):
                raise InputError(f"There must be one weight for each of the {self.n:,} participants.")
            object.__setattr__(self, "weights", weights)

    def __repr__(self) -> str:
        return f"<Scenario {self.source.title!r}: {self.n:,} participants, {self.m:,} statements>"

    def _repr_html_(self) -> str:
        rows = ((s.id, s.text, *self.tally(j).to_json().values()) for j, s in enumerate(self.statements))
        caption = f"{self.source.title}: {self.n:,} participants, {self.m:,} statements".lstrip(": ")
        return html_table(caption, ("id", "text", "agree", "disagree", "pass"), rows)

    @classmethod
    def from_approvals(cls, approvals: ArrayLike, attributes: Any = None) -> "Scenario":
        """From a participants × statements matrix of booleans.

        A DataFrame's index and columns name them, and otherwise both are numbered from "0". `attributes` is
        a DataFrame with a row for each participant, or a mapping from names to lists.
        """
        matrix = boolean_matrix(approvals)
        people, statements = names_in(approvals, *matrix.shape)
        return cls(
            people, statements, bits.pack_columns(matrix), attributes=attributes_in(attributes, people)
        )

    @classmethod
    def from_chances(cls, chances: ArrayLike, attributes: Any = None) -> "Scenario":
        """As `from_approvals`, from chances of agreeing. 1 and 0 are real votes, and NaN is unknown."""
        matrix = chance_matrix(chances)
        people, statements = names_in(chances, *matrix.shape)
        real = np.isin(matrix, (0, 1))
        guesses = np.where(real, np.nan, matrix).astype(np.float32)
        return cls(
            people,
            statements,
            votes=Votes.from_matrix(np.where(real, 2 * matrix - 1, np.nan)),
            attributes=attributes_in(attributes, people),
            chances=None
            if np.isnan(guesses).all()
            else GivenChances(people, [s.id for s in statements], guesses),
        )

    @property
    def n(self) -> int:
        return len(self.participants)

    @property
    def m(self) -> int:
        return len(self.statements)

    @cached_property
    def real_votes(self) -> Votes | None:
        """The votes, or the ratings cut down to agree, pass and disagree. None for ballots and free text."""
        return self.ratings.as_votes() if self.ratings else self.votes

    @cached_property
    def columns(self) -> Mapping[str, int]:
        """Each candidate's position, by id."""
        return {statement.id: column for column, statement in enumerate(self.statements)}

    @cached_property
    def ballot_pool(self) -> Pool:
        """Complete ballots as a pool. It is kept, so that a sweep over k or processes indexes them once."""
        assert self.ballots is not None
        return Pool(self.participants, self.statements, (self.ballots,), weights=whole(self.weights))

    def tally(self, column: int, group: Group | None = None) -> Tally:
        """The real votes on a candidate, of a group or all. On a ballot, not approving is disagreeing."""
        if self.ballots is not None:
            row = self.ballots[column]
            agree = bits.size_of(row if group is None else row & bits.bits_of(group, self.n))
            return Tally(agree, (self.n if group is None else len(group)) - agree, 0)
        if self.real_votes is None:
            return Tally(0, 0, 0)
        voters, values = self.real_votes.on(column)
        return Tally.of(values if group is None else values[np.isin(voters, group, kind="table")])

    def agreement(self, column: int, group: Group | None = None) -> tuple[float, float]:
        """The real agrees and all real votes, as in `tally`. Weights scale both to their effective size."""
        if self.weights is None:
            tally = self.tally(column, group)
            return tally.agree, tally.total
        voters, values = self.cast_on(column)
        kept = slice(None) if group is None else np.isin(voters, group, kind="table")
        weights = self.weights[voters[kept]]
        size = effective_size(weights)
        return (size * float(weights @ (values[kept] == AGREE) / weights.sum()) if size else 0.0), size

    def cast_on(self, column: int) -> tuple[Group, Integers]:
        """Who really voted on a candidate, and how."""
        if self.ballots is not None:
            return np.arange(self.n), np.where(bits.unpack(self.ballots[column], self.n), AGREE, DISAGREE)
        return (np.empty(0, np.intp),) * 2 if self.real_votes is None else self.real_votes.on(column)

    def persona(self, position: int) -> Persona:
        """What is known about the participant at a position."""
        who = self.participants[position]
        attributes = {a.name: a.values[a.codes[position]] for a in self.attributes if a.codes[position] >= 0}
        authored, answers = self._words
        opinions = tuple(self._opinions(position))
        return Persona(who, attributes, opinions, tuple(authored.get(who, ())), tuple(answers.get(who, ())))

    def _opinions(self, position: int) -> Iterable[Opinion]:
        if self.ballots is not None:
            approved = bits.flags_among(self.ballots, np.array([position]))[:, 0]
            for statement, approves in zip(self.statements, approved, strict=True):
                yield Opinion(statement, AGREE if approves else DISAGREE)
        elif self.ratings is not None:
            for column, rating in zip(*self.ratings.entries.by(position), strict=True):
                statement = self.statements[column]
                reason = self.ratings.explanations.get((self.participants[position], statement.id), "")
                yield Opinion(statement, int(self.ratings.vote_of(rating)), int(rating), reason)
        elif self.votes is not None:
            for column, vote in zip(*self.votes.by(position), strict=True):
                yield Opinion(self.statements[column], int(vote))

    @cached_property
    def _words(self) -> tuple[Mapping[str | None, list[Statement]], Mapping[str, list[Answer]]]:
        authored, answers = defaultdict(list), defaultdict(list)
        for statement in (*self.statements, *(s.statement for s in self.set_aside if s.reason == "too-new")):
            authored[statement.author].append(statement)
        for answer in self.answers:
            answers[answer.participant].append(answer)
        return authored, answers

    def among(self, group: Group) -> "Scenario":
        """The same statements, with only these participants, in the order given."""
        ids = tuple(self.participants[position] for position in group.tolist())
        kept = set(ids)
        return replace(
            self,
            participants=ids,
            ballots=None if self.ballots is None else bits.pack(bits.flags_among(self.ballots, group)),
            votes=None if self.votes is None else self.votes.restricted(group),
            ratings=self.ratings and replace(self.ratings, entries=self.ratings.entries.restricted(group)),
            attributes=tuple(replace(a, codes=a.codes[group]) for a in self.attributes),
            answers=tuple(answer for answer in self.answers if answer.participant in kept),
            aside_votes=None if self.aside_votes is None else self.aside_votes.restricted(group),
            weights=None if self.weights is None else self.weights[group],
            questions=tuple(question.among(group) for question in self.questions),
        )

    def without(self, columns: Sequence[int] | Integers, reason: Reason) -> "Scenario":
        """The same participants, with the candidates at these positions set aside."""
        gone = np.unique(np.asarray(columns, np.int64))
        if not len(gone):
            return self
        kept = np.setdiff1d(np.arange(self.m), gone)
        aside_votes = None
        if self.real_votes is not None:
            none_yet = Votes.of(self.n, len(self.set_aside), [], [], [])
            earlier = none_yet if self.aside_votes is None else self.aside_votes
            aside_votes = earlier.beside(self.real_votes.restricted(statements=gone))
        return replace(
            self,
            statements=tuple(self.statements[column] for column in kept),
            ballots=None if self.ballots is None else self.ballots[kept],
            votes=None if self.votes is None else self.votes.restricted(statements=kept),
            ratings=self.ratings
            and replace(self.ratings, entries=self.ratings.entries.restricted(None, kept)),
            set_aside=self.set_aside + tuple(SetAside(self.statements[column], reason) for column in gone),
            aside_votes=aside_votes,
        )

    def without_too_new(self) -> "Scenario":
        """Set aside the statements with too few real votes to judge, which would win seats by luck."""
        if self.real_votes is None or self.sampled:
            return self
        counts = self.real_votes.per_statement()
        return self.without(np.flatnonzero((counts < ENOUGH_VOTES) & (5 * counts < self.n)), "too-new")
