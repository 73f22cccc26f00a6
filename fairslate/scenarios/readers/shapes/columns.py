"""What each column of a table looks like, judged from its header and its cells."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairslate.scenarios.readers.private import identifies_people, is_bookkeeping, is_private
from fairslate.scenarios.readers.tables import Table, header_key
from fairslate.scenarios.readers.vocabulary import is_unseen, meaning
from fairslate.text.sentences import word_count

PARTICIPANT = (
    "participant id", "participant", "voter id", "voter", "respondent id", "respondent", "resp id", "user id",
    "user", "person id", "person", "author id", "author", "subject id", "pid", "uid",
)  # fmt: skip
#: These number the rows. They are the person's id only where each person has one row.
ROW_ID = ("response id", "submission id", "id")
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
    "answers", "comment", "comments", "opinion", "feedback", "body",
)  # fmt: skip
KNOWN_NAMES = (
    *PARTICIPANT, *ROW_ID, *STATEMENT, *STATEMENT_ID, *RATING, "vote", *QUESTION, *TEXT,
    "timestamp", "start date", "end date",
)  # fmt: skip

_DEMOGRAPHIC = re.compile(
    r"(your|whatisyour)?(age|agegroup|ageband|agerange|gender|sex|male|female|race|ethnicity|region|district|ward|"
    r"zone|area|party|group|cluster|children|kids|haschildren|householdsize|income|incomeband|educationlevel|"
    r"homeowner|renter|tenure|married|student|employed|retired|resident|member|year|wave|alter|geschlecht|"
    r"âge|sexe|edad|sexo|género|年齡|年龄|性別|性别)|howoldareyou|howmany.*|numberof.*"
)
_CONSENT = re.compile(r"\bconsent\b|\bagree to (take part|participate|the terms)|\bprivacy\b", re.IGNORECASE)
_FOLLOW_UP = re.compile(
    r"\byou\b.*\b(be contacted|our newsletter|mailing list|prize draw)\b|\bwe contact you\b", re.IGNORECASE
)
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
        codes = self.table.cells[:, self.position]
        codes = codes[codes != 0]
        used, times = np.unique(codes[:: len(codes) // _SAMPLE + 1], return_counts=True)
        counts: Counter[str] = Counter()
        for word, count in zip(self.table.words[used].tolist(), times.tolist(), strict=True):
            if not is_unseen(word):
                counts[word] += count
        return counts

    @cached_property
    def kind(self) -> str | None:
        """What most cells hold: "agreement" or "yes/no" in words, "sign" (1, 0, -1), "grade", or None.

        One mistyped cell does not change a column's kind, so it is reported and not passed over.
        """
        kinds: Counter[str] = Counter()
        for word, count in self.counts.items():
            found = meaning(word)
            if found and found[0] == "number":
                kinds["sign" if abs(found[1]) <= 1 else "grade" if abs(found[1]) <= 10 else "large"] += count
            elif found:
                kinds["neutral" if found[1] == 0 else found[0]] += count
        total = self.counts.total()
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
    def is_bookkeeping(self) -> bool:
        names = (self.header, *self.table.short_header[self.position : self.position + 1])
        # Everyone who took part gave consent, so a column on which people differ is about something else.
        if self.kind and (
            _FOLLOW_UP.search(self.header) or (len(self.counts) == 1 and _CONSENT.search(self.header))
        ):
            return True
        return not self.is_surely_votes and any(is_bookkeeping(name, list(self.counts)) for name in names)

    @property
    def is_surely_votes(self) -> bool:
        """Whether the cells outweigh a header such as "Status" or "Income": no count or flag is -1."""
        return self.kind == "agreement" or (
            self.kind == "sign" and ("number", -1) in map(meaning, self.counts)
        )

    @property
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
        return bool(_DEMOGRAPHIC.fullmatch(header_key(self.header)))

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
        asks = self.header.endswith(("?", "？")) or word_count(self.header) >= 5
        sentences = sum(count for word, count in self.counts.items() if word.endswith((".", "!", "。", "！")))
        written = self.is_varied or 2 * sentences > self.counts.total()
        return self.mean_words >= 12 or (written and self.mean_words >= (2.5 if asks else 4))
