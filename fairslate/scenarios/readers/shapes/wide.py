"""Weigh the evidence that a column of a wide table holds votes. Without any, it is a plain question."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from fairslate.scenarios.readers.shapes import headers
from fairslate.scenarios.readers.shapes.columns import Column, missing_codes
from fairslate.scenarios.readers.shapes.headers import TEXT
from fairslate.scenarios.readers.shapes.options_in_cells import is_ranking, joined_options, never_repeat
from fairslate.scenarios.readers.tables import header_key
from fairslate.scenarios.readers.vocabulary import meaning, parse_vote, spelling
from fairslate.text.sentences import word_count

_SENTENCE = 3
_SMALL_SAMPLE = 30


def opinion_kinds(columns: Sequence[Column], texts: Sequence[Column]) -> dict[Column, str]:
    """The columns that hold opinions, and not a yes, a no or a count about the person, each with its kind.

    `texts` are the table's columns of written answers. A kind of "" is votes or a rating, yet to be settled.
    """
    asked = [c for c in columns if not c.is_bookkeeping and (c.is_surely_votes or not c.is_demographic)]
    kinds = {c: "rating" for c in asked if c.is_slider and not c.is_private}
    kinds |= dict.fromkeys(_ticks([c for c in asked if not c.asks_a_fact]), "tick")
    summed = {column.stem for column in asked if column.kind or column.is_tick}
    for column in asked:
        named = column in kinds or column.header in summed or header_key(column.header) in TEXT
        options = () if named or column.asks_a_fact or column.is_private else joined_options(column)
        # Under a bare label such as "Meals", ticks are as likely a fact as a wish.
        asks = (
            word_count(column.header) >= _SENTENCE
            or "?" in column.header
            or headers.JUDGES.search(column.header)
        )
        if options and is_ranking(column, options):
            kinds[column] = "ranking"
        elif options and asks:
            kinds[column] = "ticks"
    for grid in grids([column for column in asked if not column.kind and column not in kinds]):
        kinds |= dict.fromkeys(grid if never_repeat(grid) else (), "ranking")
    kinds |= {c: "rating" for c in asked if c.labelled_scale and not c.asks_a_fact and c not in kinds}
    voted = [column for column in asked if column.kind and column not in kinds]
    single = [c for grid in grids(voted) if voted[len(grid) :] and _is_one_choice(grid) for c in grid]
    voted = [column for column in voted if column not in single]
    codes = missing_codes(voted)
    if any("-1" in codes.get(column, ()) for column in voted if column.kind == "grade"):
        # Where -1 is the form's code for no answer, a set of columns with only 1 and -1 is one of tick boxes.
        signs = [c for c in voted if c.kind == "sign" and c.battery and c.numbers().keys() <= {1, -1}]
        kinds |= dict.fromkeys(signs, "tick")
        voted = [column for column in voted if column not in kinds]
    sentences = sum(word_count(column.header) >= _SENTENCE for column in voted)
    beside_text = bool(texts) or any(column.is_prose for column in columns)
    if len(voted) == 1 and not sentences and (beside_text or kinds):
        return kinds
    counted = Counter(column.kind for column in voted)
    usual = max(counted, key=lambda kind: (counted[kind], kind == "agreement"), default=None)
    usual_kinds = {"grade", "sign"} if mostly_grades(voted) else {usual}
    only_facts = all(column.asks_a_fact for column in voted) and not (beside_text or kinds)
    contributions = any(headers.BODY.fullmatch(column.header) for column in (*texts, *columns))
    rated = _rated_under_codes([c for c in voted if c.is_code and c.kind == "grade"], codes)

    def is_statement(column: Column) -> bool:
        words, numbers = word_count(column.header), column.kind in ("grade", "sign")
        if contributions and " " not in column.header and column.kind != "agreement":
            return False  # Beside the text of a contribution, numbers and flags are the platform's own.
        flag = not column.stem and {*map(spelling, column.counts)} <= {"true", "false"}
        if beside_text and words <= _SENTENCE and flag:
            return False  # A person would have answered yes or no.
        if column.is_surely_votes or column.stated_ends:
            return True
        if column.is_code and column.kind == "grade":
            return column in rated
        if column.asks_a_fact and not only_facts:
            return False
        if column.kind == "grade" and not column.stem and headers.CATEGORY.search(column.header):
            return False
        if not (numbers or column.stem) and "?" in column.header and (len(counted) > 1 or kinds):
            return bool(headers.JUDGES.search(column.header))
        if column.kind in usual_kinds:
            return 2 * sentences <= len(voted) or words > 1
        return words > _SENTENCE or (column.kind == "grade" and (words == _SENTENCE or bool(column.stem)))

    found = dict.fromkeys(filter(is_statement, voted), "")
    for grid in grids([c for c in found if set(map(meaning, c.counts)) <= {("yes/no", 1), ("yes/no", -1)}]):
        found |= dict.fromkeys(grid if headers.WHICH.search(grid[0].stem) else (), "tick")
    return found | kinds


def _rated_under_codes(columns: Sequence[Column], codes: Mapping[Column, Sequence[str]]) -> set[Column]:
    """Those columns of numbers under codes such as Q7 that share a scale of three or more points.

    The items of a battery share one. A question that stands alone may list parties or candidates, so it is
    rated only in a form without batteries, where most questions have the same answers.
    """
    tops = {column: max(column.numbers(codes.get(column, ())), default=0) for column in columns}
    sizes = Counter(column.battery for column in columns)
    wide = {column.battery for column in columns if tops[column] > 2}
    if items := {c for c in columns if c.battery in wide and c.battery and sizes[c.battery] > 1}:
        return items
    usual = max(tops.values(), key=lambda top: ([*tops.values()].count(top), top), default=0)
    # In a small sample, nobody may have used the top of the scale.
    alike = {c for c in columns if tops[c] == usual or c.counts.total() <= _SMALL_SAMPLE}
    return alike if 2 * len(alike) > len(columns) else set()


def mostly_grades(columns: Sequence[Column]) -> bool:
    """A statement that nearly everyone rates 0 or 1 looks like votes, so a minority of grades decides."""
    kinds = Counter(column.kind for column in columns)
    numbers = kinds["grade"] + kinds["sign"]
    return 2 * kinds["grade"] > kinds["sign"] and numbers > max(kinds["agreement"], kinds["yes/no"])


def grids(columns: Sequence[Column]) -> list[list[Column]]:
    """The columns that are rows of one question, for each question that has several."""
    by_stem = defaultdict(list)
    for column in columns:
        by_stem[column.stem].append(column)
    return [grid for stem, grid in by_stem.items() if stem and grid[1:]]


def _is_one_choice(grid: Sequence[Column]) -> bool:
    """Whether yes and no boxes, with one yes a person, are a single choice that judges nothing."""
    if any(column.kind != "yes/no" for column in grid) or headers.JUDGES.search(grid[0].stem):
        return False
    table, places = grid[0].table, [column.position for column in grid]
    yeses = table.convert(places, lambda cell: parse_vote(cell) == 1, np.bool_, "").sum(axis=1)
    return yeses.max() == 1 and yeses.sum() >= 10


def _ticks(columns: Sequence[Column]) -> list[Column]:
    """One column that holds only 1 may be a statement that all agree with. A whole set of them is ticks."""
    found = [c for c in columns if c.is_tick and not c.kind and c.tally.total() < len(c.table)]
    for group in (*grids(columns), [column for column in columns if column.kind]):
        said = {meaning(cell) for column in group for cell in column.counts}
        in_grid = len({column.stem for column in group}) == 1 and group[0].stem
        gaps = any(column.tally.total() < len(column.table) for column in group) if len(said) == 1 else False
        boxes = said == {("number", 0), ("number", 1)} or all(c.is_tick or not c.counts for c in group)
        if in_grid and boxes:
            found += group if said else []
        elif gaps and group[1:] and said <= {("number", 1), ("yes/no", 1)}:
            found += group
    return found


def unknown_scales(columns: Sequence[Column]) -> list[Column]:
    """Columns that share a few fixed answers, as the rows of a scale in unknown words do."""
    fixed = [c for c in columns if 3 <= len(c.counts) <= min(9, c.counts.total() / 1.5)]
    fixed = [c for c in fixed if not (c.kind or c.is_demographic or c.asks_a_fact)]
    times = Counter(cell for column in fixed for cell in column.counts)
    return [c for c in fixed if sum(times[cell] > 1 for cell in c.counts) >= max(2, 0.7 * len(c.counts))]


def may_be_long(columns: Sequence[Column], statements: Sequence[Column]) -> bool:
    """Whether this could be a row a vote, under odd names: two repeating columns tell the rows apart."""
    if not statements or len(statements) > 3 or any(word_count(c.header) >= _SENTENCE for c in statements):
        return False
    rows = len(columns[0].table)
    repeating = [column for column in columns[:12] if len(column.counts) > 1 and not column.is_demographic]
    labels = {column: column.table.labels(column.position) for column in repeating}
    for one, other in combinations(repeating, 2):
        if {one, other} >= set(statements) or (one.kind and other.kind and len(statements) < 3):
            continue
        first, second = labels[one], labels[other]
        pairs = len(np.unique(first.codes.astype(np.int64) * len(second.values) + second.codes))
        if rows >= 6 and 1.5 * max(len(first.values), len(second.values)) <= rows and pairs >= 0.9 * rows:
            return True
    return False
