"""What each column of a table looks like, judged from its header and its cells."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from fairslate.scenarios.readers.private import identifies_people, is_bookkeeping, is_private, is_weight
from fairslate.scenarios.readers.shapes import headers
from fairslate.scenarios.readers.tables import Table, header_key, parse_number
from fairslate.scenarios.readers.vocabulary import (
    is_unseen,
    is_unsure,
    leaning,
    meaning,
    number_in,
    spelling,
    stars_in,
)
from fairslate.text.sentences import word_count

_NO_ANSWER_CODES = frozenset(
    {77, 88, 97, 98, 99, 997, 998, 999, 9999, -7, -8, -9, -66, -77, -88, -97, -98, -99, -999, -9999}
)
TICKS = ("x", "✓", "✔", "☑", "checked", "selected", "ticked", "quoted")
NO_TICKS = ("0", "unchecked", "not selected", "not quoted")
_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    position: int

    @property
    def header(self) -> str:
        return self.table.header[self.position]

    @property
    def label(self) -> str:
        return self.header or f"column {self.position + 1}"

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each answer occurs, in an even sample of the filled cells."""
        return self._counted(_SAMPLE)

    @cached_property
    def tally(self) -> Counter[str]:
        """The same, in all of them."""
        return self._counted(len(self.table) + 1)

    def _counted(self, most: int) -> Counter[str]:
        codes = self.table.cells[:, self.position]
        codes = codes[codes != 0]
        used, times = np.unique(codes[:: len(codes) // most + 1], return_counts=True)
        counts: Counter[str] = Counter()
        for word, count in zip(self.table.words[used].tolist(), times.tolist(), strict=True):
            if not is_unseen(word):
                counts[word] += count
        return counts

    def numbers(self, missing: Collection[str] = ()) -> Counter[int]:
        """How often each whole number occurs, apart from the codes for no answer."""
        codes, found = set(map(spelling, missing)), Counter[int]()
        for cell, count in self.tally.items():
            number = number_in(cell)
            if number is not None and abs(number) <= 100 and not (spelling(cell) in codes or is_unsure(cell)):
                found[number] += count
        return found

    @cached_property
    def grid(self) -> tuple[str, str] | None:
        """The question and the row, where the header has the form of a grid's."""
        header = headers.LIMESURVEY_CODE.sub("", " ".join(self.header.split()))
        # KoboToolbox and Tally follow a question's own column with "Question/Option" or "Question (Option)".
        for cut in re.finditer(r"/| \(", header):
            if header[: cut.start()] in self.table.header:
                return header[: cut.start()], header[cut.end() :].removesuffix(")" * (cut[0] != "/"))
        found = next(filter(None, (grid.fullmatch(header) for grid in headers.GRIDS)), None)
        return (found[1], found[2].strip()) if found else None

    @property
    def stem(self) -> str:
        return self.grid[0] if self.grid else ""

    @cached_property
    def stated_ends(self) -> tuple[int, int] | None:
        """The scale that the header names, as in "(1 to 5)", or that the cells do, as in "4/5"."""
        stars = {stars_in(cell) for cell in islice(self.counts, 20)}
        if len(tops := {each[1] for each in stars if each}) == 1 and (top := tops.pop()):
            return min(1, *self.numbers()) if self.numbers() else 1, top
        found = headers.STATED_ENDS.search(self.header)
        return (int(found[1]), int(found[2])) if found and int(found[1]) <= 1 else None

    @property
    def battery(self) -> str:
        """What the items of one question share: the question of a grid, or the Q2 of Q2_1."""
        found = headers.BATTERY.fullmatch(self.header)
        return self.stem or (found[1] if found else "")

    @property
    def value_labels(self) -> tuple[str, ...]:
        """The answers that an SPSS or Stata file declares, in the order of their codes."""
        return self.table.value_labels.get(self.names[-1], ())

    @cached_property
    def labelled_scale(self) -> tuple[str, ...]:
        """The value labels from worst to best, if their ends lean opposite ways. Otherwise nothing."""
        points = [label for label in self.value_labels if not (is_unseen(label) or is_unsure(label))]
        if len(points) < 3 or self.kind in ("agreement", "grade", "sign"):
            return ()
        first, last = leaning(points[0]), leaning(points[-1])
        return tuple(points[::last]) if first * last < 0 else ()

    @cached_property
    def kind(self) -> str | None:
        """What most cells hold: "agreement" or "yes/no" in words, "sign" (1, 0, -1), "grade", or None.

        One mistyped cell does not change a column's kind, so it is reported and not passed over.
        """
        kinds: Counter[str] = Counter()
        labelled = len(self.counts) <= 15  # Among many different cells, "1: more buses" opens a list.
        for word, count in self.counts.items():
            found = meaning(word)
            if number_in(word) in _NO_ANSWER_CODES and labelled:
                kinds["code"] += count
            elif found and found[0] == "number" and (labelled or parse_number(word) is not None):
                kinds["sign" if abs(found[1]) <= 1 else "grade" if abs(found[1]) <= 10 else "large"] += count
            elif found and found[0] != "number":
                kinds["neutral" if found[1] == 0 else found[0]] += count
        if kinds["grade"] and all(number_in(word) is not None or is_unsure(word) for word in self.counts):
            kinds["grade"] += kinds.pop("agreement", 0)  # Only some points of this scale have a label.
        total = self.counts.total() - kinds.pop("code", 0)
        # Words such as "Neutral" or "Not sure" go with any list of choices, and so are no evidence alone.
        if kinds.total() == kinds["neutral"] < total:
            return None
        worded = "yes/no" if kinds["yes/no"] > kinds["agreement"] else "agreement"
        if (
            kinds["agreement"]
            and 5 * (kinds["agreement"] + kinds["neutral"]) >= total
            and len(self.counts) < 10
        ):
            return worded
        if 2 * (kinds.total() - kinds["large"]) <= total or 4 * kinds["large"] > total:
            return None
        if kinds["sign"] + kinds["grade"] > kinds["agreement"] + kinds["yes/no"]:
            # Where nearly everyone gave 1, a few 2s still outnumber the disagrees that votes would have.
            others = sum(count for word, count in self.counts.items() if number_in(word) in (0, -1))
            graded = kinds["grade"] > max(min(total / 10, others), kinds["sign"] > 1)
            return "grade" if graded else "sign"
        return worded

    @property
    def names(self) -> tuple[str, ...]:
        return self.header, *self.table.short_header[self.position : self.position + 1]

    @cached_property
    def is_bookkeeping(self) -> bool:
        everyone = len(self.counts) == 1 and self.is_fixed and 2 * self.tally.total() > len(self.table)
        if everyone and self.mean_words > 5 and not self.is_tick:
            return True  # Consent, or the question's own text.
        # Everyone who took part gave consent, so a column on which people differ is about something else.
        consent = len(self.counts) == 1 and headers.CONSENT.search(self.header)
        if self.kind and (consent or headers.FOLLOW_UP.search(self.header)):
            return True
        votes = self.is_surely_votes and header_key(self.header) != "locationaccuracy"
        return not votes and any(is_bookkeeping(name, list(self.counts)) for name in self.names)

    @property
    def is_surely_votes(self) -> bool:
        """Whether the cells outweigh a header such as "Status" or "Income": no count or flag is -1."""
        signed = self.kind == "sign" and ("number", -1) in map(meaning, self.counts)
        return signed or self.kind == "agreement"

    @cached_property
    def is_private(self) -> bool:
        answers = list(self.counts)
        own = len(answers) > max(3, 0.9 * self.counts.total())
        named = own and all(answer.istitle() and "/" not in answer for answer in answers)
        return is_private(self.header, answers) or (
            named and not self.is_demographic and identifies_people(answers)
        )

    @property
    def is_demographic(self) -> bool:
        counts = headers.COUNT.search(self.header) and not self.stated_ends
        background = self.is_background and (
            not self.kind or (self.kind == "grade" and self.header.islower())
        )
        brackets = self.is_fixed and not self.kind and all(map(headers.BRACKET.fullmatch, self.counts))
        named = headers.DEMOGRAPHIC.fullmatch(header_key(self.header))
        return bool(named or self.is_fact_box or brackets or ((counts or background) and self.mean_words < 4))

    @property
    def is_fact_box(self) -> bool:
        """Whether this is one of a row of boxes that ask for the person's age, gender or the like."""
        if not self.grid or not (self.kind in ("yes/no", "sign") or self.is_tick):
            return False
        question, option = self.grid
        asks = headers.FACT_BOXES.search(question) or headers.BRACKET.fullmatch(option)
        return bool(asks) and not headers.JUDGES.search(question)

    @property
    def is_survey_weight(self) -> bool:
        """Whether the name and the numbers are those of survey weights, and not of kilograms or a rating."""
        if not any(map(is_weight, self.names)):
            return False
        numbers = [parse_number(cell.replace(",", ".")) for cell in self.counts]
        known = [number for number in numbers if number is not None]
        if not known or 2 * len(known) < len(numbers) or self.is_surely_votes:
            return False
        if header_key(self.header) not in ("weight", "wt", "gewicht", "poids"):
            return True
        # Among headers such as Price and Colour, whole numbers under Weight are one more rating.
        grades = len(known) > 3 and all(number.is_integer() and number <= 10 for number in known)
        grades = grades and all(word_count(header) < 3 for header in self.table.header)
        return not grades and not 20 < np.median(known) < 300

    @property
    def is_background(self) -> bool:
        return any(headers.BACKGROUND.fullmatch(header_key(name)) for name in self.names)

    @property
    def asks_a_fact(self) -> bool:
        """Whether the header asks what the person is or does, and not what they think."""
        habit = headers.HABIT.search(self.header) and not headers.JUDGES.search(self.stem or self.header)
        return bool(habit or headers.ABOUT_THE_PERSON.search(self.header))

    @property
    def names_a_fact(self) -> bool:
        """Whether a short header ends in what describes a person, as "Yearly family income" does."""
        words = re.findall(r"\w+", self.header.casefold())
        known = 0 < len(words) <= 4 and (
            headers.DEMOGRAPHIC.fullmatch(words[-1]) or headers.BACKGROUND.fullmatch(words[-1])
        )
        return bool(known) and "?" not in self.header and not headers.JUDGES.search(self.header)

    @property
    def is_code(self) -> bool:
        return bool(headers.CODE.fullmatch(header_key(self.header)))

    @property
    def is_fixed(self) -> bool:
        """Whether a few answers all recur, so that they were picked from a list, however long they are."""
        once = sum(count == 1 for count in self.counts.values())
        return 0 < len(self.counts) <= 12 and self.counts.total() >= 3 * len(self.counts) and once <= 2

    @property
    def is_tick(self) -> bool:
        """Whether each cell is empty or holds a mark, which may be the option's own words."""
        own = spelling(self.grid[1] if self.grid else self.header)
        marks = set(map(spelling, self.counts))
        return bool(marks & {own, *TICKS}) and marks <= {own, *TICKS, *NO_TICKS}

    @property
    def is_slider(self) -> bool:
        """Whether the cells are numbers from 0 to 100 that no age or count would give."""
        if self.kind or not all(number_in(cell) is not None or is_unsure(cell) for cell in self.counts):
            return False
        codes = {None, *(code for code in _NO_ANSWER_CODES if not 0 <= code <= 100), -1}
        given = [number or 0 for cell in self.counts if (number := number_in(cell)) not in codes]
        low, high = min(given, default=-1), max(given, default=-1)
        spread = low <= 15 and high >= 85
        worded = word_count(self.header) >= 3 and (spread or self.header.endswith(".") or bool(self.stem))
        in_range = 0 <= low <= high <= 100 and not self.asks_a_fact
        return in_range and (self.stated_ends == (0, 100) or (high > 50 and worded))

    @property
    def is_varied(self) -> bool:
        """Whether answers seldom repeat, so that they were typed and not picked from a list."""
        return len(self.counts) > 0.6 * self.counts.total()

    @cached_property
    def mean_words(self) -> float:
        words = sum(word_count(word) * count for word, count in self.counts.items())
        return words / max(1, self.counts.total())

    @property
    def is_prose(self) -> bool:
        """Whether cells are people's own sentences."""
        if self.kind is not None or self.is_demographic or not self.counts:
            return False
        if self.value_labels and self.counts.keys() <= {*self.value_labels}:
            return False
        if self.is_fixed and len(self.table.header) > 1:
            return False
        asks = self.header.endswith(("?", "？")) or word_count(self.header) >= 5
        sentences = sum(count for word, count in self.counts.items() if word.endswith((".", "!", "。", "！")))
        # Many people answer "Anything else?" with the same "No".
        own = sum(count == 1 for count in self.counts.values())
        written = self.is_varied or max(2 * sentences, 3 * own * (own >= 8)) > self.counts.total()
        return self.mean_words >= 12 or (written and self.mean_words >= (2.5 if asks else 4))


def missing_codes(columns: Sequence[Column]) -> dict[Column, tuple[str, ...]]:
    """The numbers that stand for no answer. A form uses them throughout, so all columns are judged as one."""
    given = {
        column: {number for cell in column.tally if (number := number_in(cell)) is not None}
        for column in columns
        if column.kind in ("grade", "sign") or column.is_slider
    }
    graded = set().union(*(numbers for column, numbers in given.items() if column.kind == "grade"))
    codes = set(_NO_ANSWER_CODES) - (set(range(-10, 0)) if graded & {-4, -5, -6} else set())
    if any(-1 in numbers and numbers & {3, 4, 5} for numbers in given.values()) and not graded & {-2, -3}:
        codes.add(-1)
    if graded >= {1, 2, 3, 4, 9} and not graded & {6, 7, 10}:
        codes |= {8, 9}
    found = {}
    for column, numbers in given.items():
        own = {code for code in numbers & codes if column.kind or not 0 <= code <= 100}
        own |= numbers & {-1} if not column.kind else set()
        own -= {-1} if column.kind == "sign" and 0 in numbers else set()
        found[column] = tuple(map(str, sorted(own)))
    return found
