"""Work out a table's shape and the part that each column plays."""

from __future__ import annotations

from dataclasses import dataclass, field

from fairslate.core.errors import InputError
from fairslate.core.names import unknown
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.repeats import TIME_COLUMNS
from fairslate.scenarios.readers.shapes import columns as names
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.unclaimed import Unclaimed
from fairslate.scenarios.readers.shapes.wide import may_be_long, mostly_grades, statement_columns
from fairslate.scenarios.readers.tables import Table, header_key, quoted
from fairslate.text.sentences import word_count

SHAPES = ("long", "wide", "ratings", "text")


@dataclass
class Layout:
    """Columns by role. A long table has `statement` and `vote`; a wide one has `statements`."""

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
    graded: bool = False
    anonymise: bool = False


def detect_layout(table: Table, options: ReadOptions) -> Layout:
    """The user's choices first, then known column names, then what the cells look like."""
    if options.shape not in (None, *SHAPES):
        raise unknown("shape", str(options.shape), SHAPES)
    free, layout = Unclaimed(table), Layout(table)
    layout.ignored = free.named(options.ignore_column, "--ignore-column")
    layout.participant = _first(free.named([options.participant_column], "--participant-column"))
    layout.vote = _first(free.named([options.vote_column], "--vote-column"))
    layout.question = _first(free.named([options.question_column], "--question-column"))
    layout.statements = free.named(options.statement_column, "--statement-column")
    layout.texts = free.named(options.text_column, "--text-column")
    layout.attributes = free.named(options.attribute_column, "--attribute-column")
    layout.participant = layout.participant or free.take(free.peek(names.PARTICIPANT))
    layout.times = free.take_all(
        c for name in TIME_COLUMNS if (c := free.peek([name])) and not c.is_surely_votes
    )
    if options.shape not in ("wide", "text") and _claim_long(free, layout, options):
        _claim_linking_column(free, layout, required=True)
    else:
        _claim_wide(free, layout, options)
    _claim_rest(free, layout)
    if not (layout.vote or layout.statements or layout.texts):
        raise InputError(
            f"{table.name}: found no votes, ratings or free text. Its columns are "
            f"{table.describe_columns()}. Name them with --statement-column and --vote-column, or with "
            "--text-column."
        )
    return layout


def _first(columns: list[Column]) -> Column | None:
    return columns[0] if columns else None


def _claim_long(free: Unclaimed, layout: Layout, options: ReadOptions) -> bool:
    """Take the columns of a table with a row a vote, if that is what this is."""
    vote = layout.vote or free.peek((*names.RATING, *names.VOTE))
    if vote is None and (value := free.peek(names.VALUE)) and value.kind:
        vote = value
    given = layout.statements[0] if len(layout.statements) == 1 else None
    given = given if given and (vote or not given.kind) else None
    number = free.peek(names.STATEMENT_ID)
    wording = given or free.peek(names.STATEMENT)
    if vote and not wording:
        wording = free.peek((*names.QUESTION, "text", "comment") if not number else ("text",))
        wording = wording if wording is not vote else None
    if not (vote and (wording or number)):
        if layout.vote or options.shape == "long" or (vote and header_key(vote.header) == "vote"):
            missing = ("statement", "--statement-column") if vote else ("vote", "--vote-column")
            raise InputError(
                f"{free.table.name} has no {missing[0]} column. Its columns are "
                f"{free.table.describe_columns()}. Name it with {missing[1]}, or use --shape wide."
            )
        _refuse_unnamed_long(free, wording or number, options)
        return False
    for column in (vote, wording, number):
        free.columns.pop(column.position if column else -1, None)
    layout.vote, layout.statement, layout.statement_id, layout.statements = (
        vote,
        wording or number,
        number,
        [],
    )
    called = header_key(vote.header)
    layout.graded = (
        options.shape == "ratings"
        or options.scale is not None
        or options.approving is not None
        or (called in names.RATING and vote.kind != "yes/no")
        or (called not in names.VOTE and vote.kind == "grade")
    )
    layout.explanation = free.take(free.peek(names.EXPLANATION))
    return True


def _refuse_unnamed_long(free: Unclaimed, statement: Column | None, options: ReadOptions) -> None:
    """A statement column beside one column of votes is a long table, whatever that column is called."""
    votes = [c for c in free.columns.values() if c.kind and c is not statement and not c.is_bookkeeping]
    votes = [column for column in votes if not column.is_demographic and header_key(column.header) != "id"]
    if (
        statement
        and statement.is_varied
        and options.shape is None
        and votes[1:]
        and all(word_count(c.header) < 3 for c in votes)
    ):
        raise InputError(
            f"{free.table.name} seems to have a row for each statement. Transpose it so that each row is a "
            "person or, if it is that way already, use --shape wide."
        )
    if statement and votes and not statement.is_varied and not options.statement_column[1:]:
        raise InputError(
            f"{free.table.name} has a statement column, but no column called vote or rating. Name it, as in "
            f"--vote-column {quoted(votes[0].header)}, or use --shape wide or --shape text."
        )


def _claim_linking_column(free: Unclaimed, layout: Layout, required: bool) -> None:
    """Where people have several rows and no id, a name or an address tells whose rows they are."""
    if layout.participant is None:
        layout.participant = free.take(free.peek(names.PERSONAL))
        layout.anonymise = layout.participant is not None
    if layout.participant is None and (row_id := free.peek(names.ROW_ID)):
        distinct = len(free.table.distinct(row_id.position))
        layout.participant = free.take(row_id) if distinct < len(free.table) or not required else None
    if layout.participant is None and required:
        free.table.require("participant", option="--participant-column")


def _claim_wide(free: Unclaimed, layout: Layout, options: ReadOptions) -> None:
    """Take the columns of a table with a row a person, or a row an answer."""
    if not layout.texts:
        text = free.peek((*names.TEXT, *names.STATEMENT))
        layout.texts = free.take_all(
            [text] if text and text.counts and (not text.kind or header_key(text.header) == "text") else []
        )
    if len(layout.texts) == 1 and options.shape != "wide":
        layout.question = layout.question or free.take(free.peek(names.QUESTION))
    if layout.question:
        _claim_linking_column(free, layout, required=False)
    layout.participant = layout.participant or free.take(free.peek(names.ROW_ID))
    first = free.columns.get(0)
    if layout.participant is None and first and not first.header and first.is_varied and not first.is_prose:
        layout.participant = free.take(first)  # pandas writes its index without a name
    if not layout.statements and options.shape != "text" and layout.question is None:
        rest = list(free.columns.values())
        layout.statements = free.take_all(statement_columns(rest, beside_text=bool(layout.texts)))
        person = [layout.participant] if layout.participant else []
        one_row_each = person and len(free.table.distinct(person[0].position)) == len(free.table)
        if options.shape is None and not one_row_each and may_be_long([*person, *rest], layout.statements):
            raise InputError(
                f"{free.table.name} seems to have a row for each vote, but its columns have unfamiliar "
                f"names: {free.table.describe_columns()}. Name them with --participant-column, "
                "--statement-column and --vote-column or, if each row is a person, use --shape wide."
            )
    asked = options.shape == "ratings" or options.scale is not None or options.approving is not None
    layout.graded = bool(layout.statements) and (asked or mostly_grades(layout.statements))
    if options.shape in ("wide", "ratings") and not layout.statements:
        raise InputError(
            f"{free.table.name}: no column holds votes or ratings. Name them with --statement-column."
        )


def _claim_rest(free: Unclaimed, layout: Layout) -> None:
    alone = len(free.table.header) == 1
    for column in free.columns.values():
        if column.is_private and not column.kind:
            layout.private.append(column)
        elif column.is_bookkeeping or not column.counts or (not column.header and not column.is_prose):
            layout.ignored.append(column)
        elif column.is_private:
            layout.private.append(column)
        elif column.is_prose or (not column.kind and (alone or header_key(column.header) in names.TEXT)):
            (layout.ignored if layout.question else layout.texts).append(column)
        elif column.is_varied and len(column.counts) > 12 and not column.is_demographic:
            layout.ignored.append(column)  # A value that only one person has would identify them.
        else:
            layout.attributes.append(column)
    layout.texts.sort(key=lambda column: column.position)
