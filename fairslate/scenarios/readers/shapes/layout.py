"""The part that each column of a table plays."""

from dataclasses import dataclass, field

from fairslate.core.column_map import MappedColumn
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.tables import Table

#: The field of a layout that holds each kind of column in a map.
SINGLE = {"id": "participant", "statement id": "statement_id"} | {
    kind: kind for kind in ("statement", "vote", "explanation", "question", "weight")
}
SEVERAL = {
    "text": "texts",
    "attribute": "attributes",
    "time": "times",
    "private": "private",
    "ignore": "ignored",
}


@dataclass
class Layout:
    """Columns by role. A long table has `statement` and `vote`; a wide one has `statements`.

    `kinds` says what each column of opinions holds, and `options` what can be ticked or ranked in it.
    `choices` are the attributes that may be questions, and `places` the ratings that are ranks.
    `lists` says which of the choices are ticks or a ranking.
    `chosen` are those whose part the user set, and `bare` the ratings whose direction nothing settles.
    `unshared` are questions that give no attribute or statement, since most people's answers are their own.
    `weights` are all the columns that could be survey weights, of which `weight` is used.
    `doubts` become warnings, and anything `unclear` stops the reading.
    """

    table: Table
    participant: Column | None = None
    statement: Column | None = None
    statement_id: Column | None = None
    vote: Column | None = None
    explanation: Column | None = None
    question: Column | None = None
    statements: list[Column] = field(default_factory=list)
    texts: list[Column] = field(default_factory=list)
    attributes: list[Column] = field(default_factory=list)
    times: list[Column] = field(default_factory=list)
    private: list[Column] = field(default_factory=list)
    ignored: list[Column] = field(default_factory=list)
    asked_for_ratings: bool = False
    anonymise: bool = False
    weight: Column | None = None
    kinds: dict[Column, str] = field(default_factory=dict)
    options: dict[Column, tuple[str, ...]] = field(default_factory=dict)
    lists: dict[Column, str] = field(default_factory=dict)
    choices: set[Column] = field(default_factory=set)
    chosen: set[Column] = field(default_factory=set)
    bare: set[Column] = field(default_factory=set)
    unshared: set[Column] = field(default_factory=set)
    weights: list[Column] = field(default_factory=list)
    places: set[Column] = field(default_factory=set)
    missing: dict[Column, tuple[str, ...]] = field(default_factory=dict)
    given: dict[Column, MappedColumn] = field(default_factory=dict)
    why: dict[Column, str] = field(default_factory=dict)
    doubts: dict[Column, str] = field(default_factory=dict)
    unclear: dict[Column, str] = field(default_factory=dict)

    @property
    def graded(self) -> bool:
        return not {"rating", "ranking"}.isdisjoint(self.kinds.values())

    def ignore(self, column: Column, why: str) -> None:
        self.ignored.append(column)
        self.why[column] = why

    def keep_as_question(self, column: Column, cause: str) -> None:
        """Make a column that was taken for votes a plain question, with a warning that gives the cause."""
        del self.kinds[column]
        self.statements.remove(column)
        self.attributes.append(column)
        self.choices.add(column)
        self.doubts[column] = f"kept as a plain question, since {cause}"

    def roles(self) -> dict[Column, str]:
        """Each column's kind, as a map names it."""
        roles = {column: kind for kind, name in SEVERAL.items() for column in getattr(self, name)}
        roles |= {column: "choice" for column in self.attributes if column in self.choices} | self.kinds
        return roles | {column: kind for kind, name in SINGLE.items() if (column := getattr(self, name))}
