"""What a reader hands on: all that the input holds, before anything is left out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from fairslate.core.column_map import MappedColumn
from fairslate.core.scenario import Scenario, Source
from fairslate.scenarios.readers.tables import Table


@dataclass(frozen=True)
class RawInput:
    """A scenario with every participant and statement, and the ids that the input itself marks.

    `min_votes` replaces Polis's rule. `weight_column` names the column that the scenario's weights came from.
    """

    scenario: Scenario
    rejected: frozenset[str] = frozenset()
    flagged_as_profile: frozenset[str] = frozenset()
    min_votes: int | None = None
    weight_column: str = ""


@dataclass
class Log:
    """The guesses that a reader made and the things it left out, for ``inspect`` and the report."""

    detected: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    columns: list[MappedColumn] = field(default_factory=list)
    empty_answers: dict[str, Counter[str]] = field(default_factory=dict)

    def guess(self, what: str, value: str | Iterable[str]) -> None:
        """Record a guess. A second file's guess joins the first's."""
        text = value if isinstance(value, str) else "; ".join(value)
        earlier = self.detected.get(what)
        if text and not (earlier and text in earlier.split("; ")):
            self.detected[what] = f"{earlier}; {text}" if earlier else text

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def warn(self, text: str) -> None:
        """A note that changes what a result means."""
        self.note(text)
        self.warnings.append(text)

    def table(self, table: Table) -> None:
        """Record how a table was saved."""
        self.guess("encoding", table.encoding or "")
        self.guess("delimiter", table.delimiter or "")
        self.guess("sheet", table.sheet or "")
        self.guess("header row", str(table.header_line or ""))
        for note in table.notes:
            self.note(note)

    def source(self, title: str = "", description: str = "") -> Source:
        return Source(
            title,
            description,
            notes=tuple(self.notes),
            detected=dict(self.detected),
            warnings=tuple(self.warnings),
            columns=tuple(self.columns),
            empty_answers=dict(self.empty_answers),
        )
