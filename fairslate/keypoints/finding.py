"""The steps from one question's answers to its themes, sides and key points."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from fairslate.core.arrays import Floats, Integers
from fairslate.core.persona import Answer
from fairslate.core.scenario import Embed
from fairslate.keypoints import grouping
from fairslate.keypoints.candidates import Point
from fairslate.keypoints.code_book import Texts, match_entries
from fairslate.keypoints.counting import Findings, count_findings
from fairslate.keypoints.edits import NO_ANSWER, NO_THEME, Edit
from fairslate.keypoints.merging import follow_points, merge_themes
from fairslate.keypoints.passages import Passages, passages_of
from fairslate.keypoints.points import MOST_CHECKED, PointSearch, choose_checked
from fairslate.keypoints.question import FEWEST_PEOPLE, NamedBy, Placing, QuestionThemes
from fairslate.keypoints.quotes import choose_quotes, naming_worth, typical_sentence
from fairslate.keypoints.sides import CERTAIN, Sides, judge_sides, leans_towards
from fairslate.keypoints.space import space_of
from fairslate.keypoints.theme_list import Listed, rows_for
from fairslate.oracles.proxies.word_judge import Judge
from fairslate.text.claims import asks_about_others, claim_in, proposal_in
from fairslate.text.keywords import Keywords
from fairslate.text.sentences import word_count
from fairslate.text.terms import plain

#: From the question and each theme's quotes: a name for each theme, or "", and key points for each.
Writer = Callable[[str, Sequence[Sequence[str]]], tuple[Sequence[str], Sequence[Sequence[str]]]]

_SHORT, _CLEAR_LEAN, _SURE_LEAN = 4, 1.0, 3.0
_EDITED_LEANS = {"for": CERTAIN, "against": -CERTAIN, "neither": 0.0}


@dataclass(frozen=True)
class Method:
    """The models that read a question's answers, and what the facilitator has decided.

    Without a `judge` there are no sides, and only repeats make a key point. `weights` are by participant.
    A `quick` method tests the themes against shuffled words without embedding those.
    """

    embed: Embed | None = None
    judge: Judge | None = None
    writer: Writer | None = None
    number: int | None = None
    proposal: str = ""
    listed: Sequence[Listed] = ()
    edits: Sequence[Edit] = ()
    may_quote: Callable[[str], bool] = lambda text: True
    weights: Mapping[str, float] | None = None
    quick: bool = False
    seed: int = 0


def find_themes(question: str, answers: Sequence[Answer], method: Method) -> QuestionThemes:
    """The themes, sides and key points of the answers to one question."""
    passages = passages_of(answers)
    if not passages.texts:
        return QuestionThemes(
            question, [Placing(each.participant, each.text, answered=False) for each in answers]
        )
    return count_findings(_Search(question, answers, passages, method).run())


class _Search:
    """`theme` holds each passage's position in `names`, or -1. The steps of `run` change both."""

    def __init__(self, question: str, answers: Sequence[Answer], passages: Passages, method: Method) -> None:
        self.question, self.answers, self.passages, self.method = question, answers, passages, method
        texts, self.keywords = passages.texts, Keywords(passages.texts, question)
        both = space_of(
            [*texts, *(r.text for r in method.listed)], self.keywords, method.embed, question, len(texts)
        )
        self.space, self.listed_space = both[: len(texts)], both[len(texts) :]
        self.withheld = np.array([not method.may_quote(answer.text) for answer in answers])
        self.quotable = self.withheld.astype(np.float32) @ passages.held == 0
        self.stands_for = choose_checked(passages, MOST_CHECKED if method.judge else len(texts), method.seed)
        self.theme = grouping.group_passages(passages, self.space, method.number, method.seed)
        self.names: dict[str, NamedBy] = {}

    def run(self) -> Findings:
        method, found_sides = self.method, self._judge_sides()
        sides = found_sides and self._edit_sides(found_sides)
        leans = (
            np.nan_to_num(sides.leans).clip(-_SURE_LEAN, _SURE_LEAN) if sides else np.zeros(len(self.answers))
        )
        self.sides = _clear_sides(leans @ self.passages.held / self.passages.held.sum(axis=0))
        self.proposal = sides.proposal if sides else ""
        is_code_book = bool(method.listed) and not any(row.found for row in method.listed)
        if is_code_book:
            self.theme[:] = -1
        if method.judge and not method.number:
            self.theme = merge_themes(self.theme, self.passages, self.space, method.judge, self.question)
        given, written = self._ask_writer()
        points = self._find_points(self.theme, written, across=bool(method.judge and not method.number))
        self.theme, kept = follow_points(self.theme, points, self.passages)
        given = [given[number] for number in kept]
        points = [replace(point, theme=int(self.theme[point.members[0]])) for point in points]
        fit = grouping.centrality(self.space, self.theme)
        labels = [self._label(number, points, fit) for number in range(self.theme.max() + 1)]
        rows = self._apply_list(labels, given, sides)
        return Findings(
            self.question,
            self.answers,
            self.passages,
            self.withheld,
            method.weights,
            space=self.space,
            theme=self.theme,
            names=self.names,
            points=self._regroup_points(points, [row.name for row in rows]),
            stands_for=self.stands_for,
            quotable=self.quotable,
            sides=sides,
            found_sides=found_sides,
            moves=self._moves(rows),
            listed=list(dict.fromkeys(rows)),
            clarity=self._clarity(),
        )

    def _judge_sides(self) -> Sides | None:
        asked, judge = proposal_in(self.question), self.method.judge
        if not (judge and (proposal := self.method.proposal or asked)) or asks_about_others(self.question):
            return None
        said = np.flatnonzero(self.passages.held.sum(axis=1))
        texts, space = [answer.text for answer in self.answers], self.space.sums(self.passages.held)
        return judge_sides(
            proposal, texts, space, said, judge, asked=proposal == asked, seed=self.method.seed
        )

    def _edit_sides(self, sides: Sides) -> Sides:
        edited = {edit.participant: _EDITED_LEANS[edit.side] for edit in self.method.edits if edit.side}
        leans = [
            edited.get(answer.participant, lean)
            for answer, lean in zip(self.answers, sides.leans, strict=True)
        ]
        return replace(sides, leans=np.array(leans))

    def _members(self, number: int) -> Integers:
        """The passages of a theme that may be quoted."""
        return np.flatnonzero((self.theme == number) & self.quotable)

    def _ask_writer(self) -> tuple[Sequence[str], dict[int, Sequence[str]]]:
        """A language model's name for each theme, and its key points by theme."""
        count, fit = self.theme.max() + 1, grouping.centrality(self.space, self.theme)
        if not (self.method.writer and count):
            return [""] * count, {}
        quotes = [choose_quotes(self._members(n), self.passages, fit, self.space, 8) for n in range(count)]
        names, points = self.method.writer(self.question, quotes)
        return names, dict(enumerate(points))

    def _find_points(
        self, theme: Integers, written: Mapping[int, Sequence[str]], across: bool = False
    ) -> list[Point]:
        search = PointSearch(
            self.passages,
            self.space,
            self.sides,
            self.quotable,
            self.method.judge,
            self.question,
            self.proposal,
        )
        return search.find(np.where(self.stands_for > 0, theme, -1), written, across=across)

    def _label(self, number: int, points: Sequence[Point], fit: Floats) -> str:
        """A theme's largest point in a participant's words, or else its most typical sentence.

        A label from the theme's smaller side would misrepresent it, so that side is passed over.
        """
        members, inside = self._members(number), self.theme == number
        larger = members[self.sides[members] * (self.sides[inside] @ self.passages.copies[inside]) >= 0]
        members = larger if len(larger) else members
        worth = {
            point.text: self.passages.count_people(point.members) * naming_worth(point.text, self.keywords)
            for point in points
            if point.theme == number and point.source in members.tolist()
        }
        if max(worth.values(), default=0) > 1:
            return max(worth, key=worth.__getitem__)
        if len(members):
            return typical_sentence(members, self.passages, fit, self.keywords)
        return f"Theme {number + 1}, whose answers are withheld"

    def _apply_list(self, labels: Sequence[str], given: Sequence[str], sides: Sides | None) -> list[Listed]:
        """Name, merge and drop the found themes, and fill the supplied ones. Gives the new theme list."""
        listed, fit = self.method.listed, grouping.centrality(self.space, self.theme)
        like = self.space.means(self.theme, len(labels)).similarities(self.listed_space)
        rows, left = rows_for(labels, listed, like)
        for place, name in enumerate(given):
            if name and rows[place].name == rows[place].found:
                rows[place] = replace(rows[place], name=name, generated=name)
        self.found_theme = self.theme
        if left:
            entry, likeness = self._match([listed[place] for place in left], np.array(left), sides)
            self.theme = np.where(
                (entry >= 0) & ((likeness >= fit) | (self.theme < 0)), len(rows) + entry, self.theme
            )
            rows += [listed[place] for place in left]
        self.names = {row.name: _named_by(row) for row in rows if row.name}
        self.theme = np.array([*(list(self.names).index(r.name) if r.name else -1 for r in rows), -1])[
            self.theme
        ]
        return rows

    def _match(
        self, rows: Sequence[Listed], places: Integers, sides: Sides | None
    ) -> tuple[Integers, Floats]:
        claims, judge = [claim_in(row.name) for row in rows], self.method.judge
        leans = np.zeros(len(rows))
        if judge and sides:
            leans[[bool(claim) for claim in claims]] = leans_towards(
                sides.proposal, [*filter(None, claims)], judge
            )
        entries = Texts(claims, self.listed_space[places], _clear_sides(leans))
        return match_entries(
            Texts(self.passages.texts, self.space, self.sides), entries, self.stands_for > 0, judge
        )

    def _moves(self, rows: Sequence[Listed]) -> dict[tuple[int, int], int]:
        """The facilitator's theme for an answer's passage. A name that no theme has makes a new theme."""
        renamed = {row.found: row.name or NO_THEME for row in rows}
        moves: dict[tuple[int, int], int] = {}
        edits = [(edit, edit.theme) for edit in self.method.edits if edit.theme]
        for (edit, name), (at, answer) in product(edits, enumerate(self.answers)):
            if answer.participant == edit.participant:
                name = name if name in self.names else renamed.get(name, name)
                if name not in (NO_THEME, NO_ANSWER):
                    self.names.setdefault(name, "facilitator")
                held = self.passages.held[[at]].indices.tolist()
                named = [place for place in held if plain(self.passages.texts[place]) == plain(edit.passage)]
                number = list(self.names).index(name) if name in self.names else -1
                moves |= {(at, place): number for place in named or held}
        return moves

    def _regroup_points(self, points: Sequence[Point], names: Sequence[str]) -> list[Point]:
        """The points under their final themes. A theme that has gained or lost passages is searched again."""
        final = np.array([*(list(self.names).index(name) if name else -1 for name in names), -1])
        moved = final[self.found_theme] != self.theme
        changed = set(self.theme[moved].tolist()) | set(final[self.found_theme[moved]].tolist())
        kept: dict[tuple[int, str], Point] = {}
        for point in points:
            if (number := int(final[point.theme])) >= 0 and number not in changed:
                kept[number, plain(point.text)] = replace(point, theme=number)
        written = {
            number: [p.text for p in points if p.source is None and final[p.theme] == number]
            for number in changed
        }
        return [
            *kept.values(),
            *self._find_points(np.where(np.isin(self.theme, list(changed)), self.theme, -1), written),
        ]

    def _clarity(self) -> float | None:
        texts, method = self.passages.texts, self.method
        if len(texts) < FEWEST_PEOPLE or np.median([*map(word_count, texts)]) < _SHORT:
            return None
        embed = None if method.quick else method.embed
        return grouping.clarity(
            texts, self.passages.writers, self.keywords, embed, self.question, method.seed
        )


def _clear_sides(leans: Floats) -> Integers:
    return (np.sign(leans) * (np.abs(leans) >= _CLEAR_LEAN)).astype(np.intp)


def _named_by(row: Listed) -> NamedBy:
    return "model" if row.name == row.generated else "words" if row.name == row.found else "facilitator"
