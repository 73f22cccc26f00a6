"""What each column of a table looks like, judged from its header and its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairslate.scenarios.readers.private import identifies_people, is_bookkeeping, is_private
from fairslate.scenarios.readers.tables import Table, header_key, parse_number
from fairslate.scenarios.readers.vocabulary import is_unseen, is_unsure, meaning, number_in, spelling
from fairslate.text.sentences import word_count

PARTICIPANT = (
    "participant id", "participant", "voter id", "voter", "respondent id", "respondent", "resp id", "user id",
    "user", "person id", "person", "author id", "author", "subject id", "pid", "uid", "case id", "qkey",
)  # fmt: skip
#: These number the rows. They are the person's id only where each person has one row.
ROW_ID = ("response id", "submission id", "id")
SPEAKER = ("speaker", "speaker name", "interviewee", "interview")
#: These link a person's rows where nothing else does, and are then replaced by numbers.
PERSONAL = (
    "email",
    "email address",
    "username",
    "name",
    "full name",
    "participant name",
    "voter name",
    "xid",
)
STATEMENT = (
    "statement", "statement text", "comment body", "proposal", "proposition", "idea", "candidate", "item",
    "option", "policy", "project",
)  # fmt: skip
STATEMENT_ID = ("statement id", "comment id", "proposal id", "candidate id", "item id", "tid")
VOTE = ("vote", "votes", "approval", "approves", "approve", "agree", "agreement")
RATING = ("rating", "ratings", "score", "grade", "stars")
VALUE = ("value", "response", "answer", "choice", "opinion")
EXPLANATION = ("explanation", "reason", "why", "justification", "rationale", "comment")
QUESTION = ("question", "question text", "prompt")
TEXT = (
    "text", "free text", "response text", "answer text", "comment body", "response", "responses", "answer",
    "answers", "comment", "comments", "opinion", "feedback", "body", "thought text",
)  # fmt: skip
KNOWN_NAMES = (
    *PARTICIPANT, *ROW_ID, *STATEMENT, *STATEMENT_ID, *RATING, "vote", *QUESTION, *TEXT,
    "timestamp", "start date", "end date",
)  # fmt: skip

_DEMOGRAPHIC = re.compile(
    r"(your|whatisyour)?(age|agegroup|ageband|agerange|gender|sex|male|female|race|ethnicity|region|district|ward|"
    r"zone|area|party|group|cluster|children|kids|haschildren|householdsize|income|incomeband|educationlevel|"
    r"homeowner|renter|tenure|married|student|employed|retired|resident|member|year|wave|alter|geschlecht|"
    r"âge|sexe|edad|sexo|género|年齡|年龄|性別|性别)|howoldareyou|numberof.*"
)
#: These describe the person too, unless a column of votes is merely headed "Education" or "Religion".
_BACKGROUND = re.compile(
    r"(pp|f|household|political|respondent|home|your|whatisyour)?"
    r"(age|gender|sex|race|ethnicity|educ|education|income|party|polparty|ideology|polideology|religion|relig"
    r"|relig(ious)?attend(ance)?|frequencyofreligiousattendance|region|cregion|state|county|country|city|district"
    r"|marital|citizen|citizenship|employment|occupation|language|nationality|birthyear|yearofbirth)"
    r"(cat|category|group|band|range|bracket|level|status|id|affiliation)?\d?"
)
_COUNT = re.compile(
    r"\b(how many(?! stars| points)|how (old|long have)|wie ?viele|wie alt|combien d|quel âge|cuánt[oa]s|"
    r"quant([oa]s|[ie])\b|hoeveel|hoe oud)",
    re.IGNORECASE,
)
_ABOUT_THE_PERSON = re.compile(
    r"^(did|have|were) you\b(?! (like|enjoy|find|agree|support|satisfied|happy))|\bdescribes? you|"
    r"\bdo you (currently |usually )?(have|own|rent|live|work|use|drive|attend|visit|travel|get|identify)\b|"
    r"\b(did you hear|are you (an?|over|under|employed|registered))\b|"
    r"^wh(at|ich) (is|are) your (?!top|prior|pref)",
    re.IGNORECASE,
)
_CODE = re.compile(r"(q|v|g\d+q)\d+[a-z\d]{0,8}")
# A row of a grid: "Question [Row]" from Google Forms and LimeSurvey, "Question - Row" from Qualtrics,
# "Question >> Row" from Jotform.
_GRIDS = (re.compile(r"([^\[]*?) ?\[(.+)\]"), re.compile(r"(.+?)(?: - | >> |(?<=[?:.])-)(.+)"))
_LIMESURVEY_CODE = re.compile(r"^\w+\[\w+\]\. ")
_STATED_ENDS = re.compile(
    r"(?:\(|\[|scale (?:of |from )?|skala von |échelle de |escala de |scala da |schaal van )"
    r"(-?[0-5]) ?(?:-|–|to|bis|à|a|tot) ?\+?(100|10|[2-7])(?:[)\],.:?]| (?!years|days|hours|times)|$)",
    re.IGNORECASE,
)
_STATED_LABEL = re.compile(r"(\d+) ?= ?([^,;()\d]+)")
_NO_ANSWER_CODES = frozenset(
    {77, 88, 97, 98, 99, 997, 998, 999, 9999, -7, -8, -9, -66, -77, -88, -97, -98, -99, -999, -9999}
)
_CONSENT = re.compile(r"\bconsent\b|\bagree to (take part|participate|the terms)|\bprivacy\b", re.IGNORECASE)
_FOLLOW_UP = re.compile(
    r"\byou\b.*\b(be contacted|our newsletter|mailing list|prize draw)\b|\bwe contact you\b", re.IGNORECASE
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
            if (
                number is not None
                and abs(number) <= 100
                and spelling(cell) not in codes
                and not is_unsure(cell)
            ):
                found[number] += count
        return found

    @cached_property
    def grid(self) -> tuple[str, str] | None:
        """The question and the row, where the header has the form of a grid's."""
        header = _LIMESURVEY_CODE.sub("", " ".join(self.header.split()))
        # KoboToolbox and Tally follow a question's own column with "Question/Option" or "Question (Option)".
        for cut in re.finditer(r"/| \(", header):
            if header[: cut.start()] in self.table.header:
                return header[: cut.start()], header[cut.end() :].removesuffix(")" * (cut[0] != "/"))
        found = next(filter(None, (grid.fullmatch(header) for grid in _GRIDS)), None)
        return (found[1], found[2].strip()) if found else None

    @property
    def stem(self) -> str:
        return self.grid[0] if self.grid else ""

    @property
    def stated_ends(self) -> tuple[int, int] | None:
        """The scale that the header names, as in "(1 to 5)", if it is not a range of something else."""
        found = _STATED_ENDS.search(self.header)
        return (int(found[1]), int(found[2])) if found and int(found[1]) <= 1 else None

    @property
    def stated_labels(self) -> list[tuple[int, int]]:
        """Numbers with their grades of agreement, from a header such as "(1 = strongly agree)"."""
        said = ((int(number), meaning(label.strip())) for number, label in _STATED_LABEL.findall(self.header))
        return sorted((number, found[1]) for number, found in said if found)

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
        if (
            kinds["agreement"]
            and 5 * (kinds["agreement"] + kinds["neutral"]) >= total
            and len(self.counts) < 10
        ):
            return "yes/no" if kinds["yes/no"] > kinds["agreement"] else "agreement"
        if 2 * (kinds.total() - kinds["large"]) <= total or 4 * kinds["large"] > total:
            return None
        if kinds["sign"] + kinds["grade"] > kinds["agreement"] + kinds["yes/no"]:
            return "grade" if kinds["grade"] > max(total / 10, kinds["sign"] > 1) else "sign"
        return "yes/no" if kinds["yes/no"] > kinds["agreement"] else "agreement"

    @property
    def names(self) -> tuple[str, ...]:
        return self.header, *self.table.short_header[self.position : self.position + 1]

    @cached_property
    def is_bookkeeping(self) -> bool:
        names = self.names
        if len(self.counts) == 1 and self.is_fixed and self.mean_words > 5 and not self.is_tick:
            return True
        # Everyone who took part gave consent, so a column on which people differ is about something else.
        if self.kind and (
            _FOLLOW_UP.search(self.header) or (len(self.counts) == 1 and _CONSENT.search(self.header))
        ):
            return True
        votes = self.is_surely_votes and header_key(self.header) != "locationaccuracy"
        return not votes and any(is_bookkeeping(name, list(self.counts)) for name in names)

    @property
    def is_surely_votes(self) -> bool:
        """Whether the cells outweigh a header such as "Status" or "Income": no count or flag is -1."""
        return self.kind == "agreement" or (
            self.kind == "sign" and ("number", -1) in map(meaning, self.counts)
        )

    @cached_property
    def is_private(self) -> bool:
        answers = list(self.counts)
        named = (
            len(answers) > 3 and len(answers) > 0.9 * self.counts.total() and all(map(str.istitle, answers))
        )
        return is_private(self.header, answers) or (
            named and not self.is_demographic and identifies_people(answers)
        )

    @property
    def is_demographic(self) -> bool:
        key = header_key(self.header)
        counts = _COUNT.search(self.header) and self.mean_words < 4 and not self.stated_ends
        return bool(
            _DEMOGRAPHIC.fullmatch(key)
            or counts
            or (self.is_background and not self.kind and self.mean_words < 4)
        )

    @property
    def is_background(self) -> bool:
        return any(_BACKGROUND.fullmatch(header_key(name)) for name in self.names)

    @property
    def asks_a_fact(self) -> bool:
        """Whether the header asks what the person is or does, and not what they think."""
        return bool(_ABOUT_THE_PERSON.search(self.header))

    @property
    def is_code(self) -> bool:
        return bool(_CODE.fullmatch(header_key(self.header)))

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
        if (
            self.kind
            or not self.counts
            or not all(number_in(c) is not None or is_unsure(c) for c in self.counts)
        ):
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
        return sum(word_count(word) * count for word, count in self.counts.items()) / max(
            1, self.counts.total()
        )

    @property
    def is_prose(self) -> bool:
        """Whether cells are people's own sentences."""
        if self.kind is not None or self.is_demographic or not self.counts:
            return False
        if self.is_fixed and len(self.table.header) > 1:
            return False
        asks = self.header.endswith(("?", "？")) or word_count(self.header) >= 5
        sentences = sum(count for word, count in self.counts.items() if word.endswith((".", "!", "。", "！")))
        written = self.is_varied or 2 * sentences > self.counts.total()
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
        found[column] = tuple(
            map(str, sorted(own - ({-1} if column.kind == "sign" and 0 in numbers else set())))
        )
    return {column: own for column, own in found.items() if own}
