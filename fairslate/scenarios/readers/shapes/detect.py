"""Work out a table's shape and the part that each column plays."""

from collections.abc import Sequence

from fairslate.core.column_map import OPINIONS, MappedColumn
from fairslate.core.errors import InputError
from fairslate.core.names import unknown
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.private import is_weight
from fairslate.scenarios.readers.repeats import TIME_COLUMNS
from fairslate.scenarios.readers.shapes import headers
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.kinds import (
    doubt_the_rest,
    find_lists,
    has_strong_words,
    settle_kinds,
)
from fairslate.scenarios.readers.shapes.layout import SEVERAL, SINGLE, Layout
from fairslate.scenarios.readers.shapes.options_in_cells import joined_options
from fairslate.scenarios.readers.shapes.unclaimed import Unclaimed
from fairslate.scenarios.readers.shapes.wide import may_be_long, opinion_kinds
from fairslate.scenarios.readers.tables import Table, header_key, quote
from fairslate.text.sentences import word_count

SHAPES = ("long", "wide", "ratings", "text")


def detect_layout(table: Table, options: ReadOptions, mapped: Sequence[MappedColumn] = ()) -> Layout:
    """The user's options first, then their map, then known column names, then what the cells look like."""
    if options.shape not in (None, *SHAPES):
        raise unknown("shape", str(options.shape), SHAPES)
    free, layout = Unclaimed(table), Layout(table)
    scaled = options.scale is not None or options.approving is not None
    layout.asked_for_ratings = options.shape == "ratings" or scaled
    layout.ignored = free.named(options.ignore_column, "[[--ignore-column]]")
    layout.participant = free.one_named(options.participant_column, "[[--participant-column]]")
    layout.vote = free.one_named(options.vote_column, "[[--vote-column]]")
    layout.question = free.one_named(options.question_column, "[[--question-column]]")
    layout.statements = free.named(options.statement_column, "[[--statement-column]]")
    layout.texts = free.named(options.text_column, "[[--text-column]]")
    layout.attributes = free.named(options.attribute_column, "[[--attribute-column]]")
    weight = free.one_named(options.weight_column, "[[--weight-column]]")
    _claim_mapped(free, layout, [each for each in mapped if not (weight and each.kind == "weight")])
    layout.weight = weight or layout.weight
    layout.chosen = {*layout.roles(), *layout.statements}
    layout.participant = layout.participant or free.take(free.peek(headers.PARTICIPANT))
    layout.times += free.take_all(
        c for name in TIME_COLUMNS if (c := free.peek([name])) and not c.is_surely_votes
    )
    _claim_weights(free, layout, options)
    if options.shape not in ("wide", "text") and not layout.kinds and _claim_long(free, layout, options):
        _claim_linking_column(free, layout, required=True)
    else:
        _claim_wide(free, layout, options)
    _claim_rest(free, layout)
    find_lists(layout)
    doubt_the_rest(layout, options)
    return layout


def _claim_weights(free: Unclaimed, layout: Layout, options: ReadOptions) -> None:
    """Survey weights count unless the user says not, or several columns could be them."""
    found = free.take_all(column for column in free.columns.values() if column.is_survey_weight)
    layout.weights = [layout.weight] if layout.weight else found
    unused = {*found, *layout.weights}
    layout.weight = layout.weights[0] if len(layout.weights) == 1 and not options.unweighted else None
    for column in unused - {layout.weight}:
        layout.ignore(column, "survey weights that are not used")
    for column in free.columns.values():
        if is_weight(column.header) and not (layout.weights or column.is_surely_votes):
            layout.doubts[column] = "not taken for survey weights. If it holds them, set its kind to weight"


def _claim_mapped(free: Unclaimed, layout: Layout, mapped: Sequence[MappedColumn]) -> None:
    layout.given = free.mapped(mapped)
    for column, entry in layout.given.items():
        if entry.kind in OPINIONS:
            layout.kinds[column] = entry.kind
        elif entry.kind not in SINGLE:
            getattr(layout, SEVERAL.get(entry.kind, "attributes")).append(column)
            layout.choices |= {column} if entry.kind == "choice" else set()
        elif other := getattr(layout, SINGLE[entry.kind]):
            raise InputError(
                f"[[--columns]]: both {quote(other.label)} and {quote(column.label)} would be the "
                f"{entry.kind} column. Set the kind of one to ignore."
            )
        else:
            setattr(layout, SINGLE[entry.kind], column)
            layout.anonymise |= entry.kind == "id" and _is_called(column, headers.PERSONAL + headers.SPEAKER)


def _is_called(column: Column, known: Sequence[str]) -> bool:
    return header_key(column.header) in map(header_key, known)


def _claim_long(free: Unclaimed, layout: Layout, options: ReadOptions) -> bool:
    """Take the columns of a table with a row a vote, if that is what this is."""
    vote = layout.vote or free.peek((*headers.RATING, *headers.VOTE))
    if vote is None and (value := free.peek(headers.VALUE)) and value.kind:
        vote = value
    given = layout.statements[0] if len(layout.statements) == 1 else None
    given = given if given and (vote or not given.kind) else None
    number = layout.statement_id or free.peek(headers.STATEMENT_ID)
    wording = given or layout.statement or free.peek(headers.STATEMENT)
    if vote and not wording:
        wording = free.peek((*headers.QUESTION, "text", "comment") if not number else ("text",))
        wording = wording if wording is not vote else None
    if not (vote and (wording or number)):
        if layout.vote or options.shape == "long" or (vote and header_key(vote.header) == "vote"):
            missing = ("statement", "[[--statement-column]]") if vote else ("vote", "[[--vote-column]]")
            raise InputError(
                f"{free.table.name} has no {missing[0]} column. Its columns are "
                f"{free.table.describe_columns()}. Name it with {missing[1]}, or use [[--shape]] wide."
            )
        _refuse_unnamed_long(free, wording or number, options)
        return False
    for column in (vote, wording, number):
        free.columns.pop(column.position if column else -1, None)
    layout.vote, layout.statement, layout.statement_id = vote, wording or number, number
    layout.statements = []
    called, scale = header_key(vote.header), layout.given[vote].scale if vote in layout.given else ""
    named = (
        vote.kind != "yes/no"
        if called in headers.RATING
        else called not in headers.VOTE and vote.kind == "grade"
    )
    mapped = bool(scale) and not scale.startswith("votes")
    graded = layout.asked_for_ratings or named or mapped or has_strong_words(vote)
    layout.kinds[vote] = "rating" if graded else "votes"
    layout.explanation = layout.explanation or free.take(free.peek(headers.EXPLANATION))
    return True


def _refuse_unnamed_long(free: Unclaimed, statement: Column | None, options: ReadOptions) -> None:
    """A statement column beside one column of votes is a long table, whatever that column is called."""
    if statement is None:
        return
    votes = [c for c in free.columns.values() if c.kind and c is not statement and not c.is_bookkeeping]
    votes = [column for column in votes if not column.is_demographic and header_key(column.header) != "id"]
    worded = sum(word_count(column.header) >= 3 for column in votes)
    if statement.is_varied and options.shape is None and votes[1:] and not worded:
        raise InputError(
            f"{free.table.name} seems to have a row for each statement. Transpose it so that each row is a "
            "person or, if it is that way already, use [[--shape]] wide."
        )
    if votes and not (statement.is_varied or worded > 1) and not options.statement_column[1:]:
        raise InputError(
            f"{free.table.name} has a statement column, but no column called vote or rating. Name it, as in "
            f"[[--vote-column {quote(votes[0].header)}]], or use [[--shape]] wide or [[--shape]] text."
        )


def _claim_linking_column(free: Unclaimed, layout: Layout, required: bool) -> None:
    """Where people have several rows and no id, a name or an address tells whose rows they are."""
    if layout.participant is None:
        layout.participant = free.take(free.peek(headers.PERSONAL))
        layout.anonymise = layout.participant is not None
    if layout.participant is None and (row_id := free.peek(headers.ROW_ID)):
        distinct = len(free.table.distinct(row_id.position))
        layout.participant = free.take(row_id) if distinct < len(free.table) or not required else None
    if layout.participant is None and required:
        free.table.require("participant", option="[[--participant-column]]")


def _claim_wide(free: Unclaimed, layout: Layout, options: ReadOptions) -> None:
    """Take the columns of a table with a row a person, or a row an answer."""
    if not layout.texts:
        text = free.peek((*headers.TEXT, *headers.STATEMENT))
        if text and text.counts and (not text.kind or header_key(text.header) == "text"):
            layout.texts = free.take_all([text])
    if len(layout.texts) == 1 and options.shape != "wide":
        layout.question = layout.question or free.take(free.peek(headers.QUESTION))
    if layout.question:
        _claim_linking_column(free, layout, required=False)
    if layout.participant is None and len(layout.texts) == 1 and _is_called(layout.texts[0], headers.TEXT):
        # In a transcript the id numbers the remarks, and the speaker is the person.
        speaker = free.peek((*headers.SPEAKER, *headers.PERSONAL))
        if speaker and not speaker.is_varied and speaker.tally.total() == len(free.table):
            layout.participant, layout.anonymise = free.take(speaker), True
    layout.participant = layout.participant or free.take(free.peek(headers.ROW_ID))
    first = free.columns.get(0)
    if layout.participant is None and first and not first.header and first.is_varied and not first.is_prose:
        layout.participant = free.take(first)  # pandas writes its index without a name
    if not layout.statements and options.shape != "text" and layout.question is None:
        rest = list(free.columns.values())
        found = opinion_kinds(rest, layout.texts)
        written = layout.texts or any(c.is_prose and c not in found and not c.is_private for c in rest)
        if set(found.values()) == {"ranking"} and not layout.kinds and written:
            cause = "a ranking, not read as votes since it would displace the written answers as candidates"
            layout.doubts |= dict.fromkeys(found, cause + ". Set its kind to ranking to read it")
            layout.attributes += free.take_all(found)
            layout.choices.update(found)
        else:
            layout.kinds |= found
            layout.statements = free.take_all(found)
        person = [layout.participant] if layout.participant else []
        one_row_each = person and len(free.table.distinct(person[0].position)) == len(free.table)
        if not (options.shape or one_row_each or layout.given) and may_be_long(
            person + rest, layout.statements
        ):
            raise InputError(
                f"{free.table.name} seems to have a row for each vote, but its columns have unfamiliar "
                f"names: {free.table.describe_columns()}. Name them with [[--participant-column]], "
                "[[--statement-column]] and [[--vote-column]] or, if each row is a person, use "
                "[[--shape]] wide."
            )
    layout.statements = sorted({*layout.statements, *layout.kinds}, key=lambda column: column.position)
    settle_kinds(layout)


def _claim_rest(free: Unclaimed, layout: Layout) -> None:
    alone = len(free.table.header) == 1
    summed = {column.stem for column in layout.kinds} - {""}
    coded = 2 * sum(c.is_code for c in (*free.columns.values(), *layout.kinds)) > len(free.table.header)
    prose = [*layout.texts, *(column for column in free.columns.values() if column.is_prose)]
    contributions = any(headers.BODY.fullmatch(column.header) for column in prose)
    for column in free.columns.values():
        if column.header in summed and not column.kind:
            layout.ignore(column, "repeats the columns of its options")
        elif column.is_private and not column.kind:
            layout.private.append(column)
        elif column.is_bookkeeping or not column.counts or (not column.header and not column.is_prose):
            layout.ignored.append(column)
            if not column.header and column.kind:
                layout.doubts[column] = "has no header, and is not read as opinions. Check --header-row"
        elif column.is_private:
            layout.private.append(column)
        elif not (column.is_demographic or _is_called(column, headers.TEXT)) and joined_options(column):
            layout.attributes.append(column)
            layout.choices.add(column)
        elif _is_heading(column, prose):
            layout.attributes.append(column)
            layout.choices.add(column)
            layout.why[column] = "a heading that many rows repeat, beside what people wrote"
        elif contributions and header_key(column.header).startswith("title"):
            layout.ignore(column, "the title of the text in the same row")
            layout.unshared.add(column)
        elif column.is_prose or (not column.kind and (alone or header_key(column.header) in headers.TEXT)):
            (layout.ignored if layout.question else layout.texts).append(column)
        elif column.is_varied and len(column.counts) > 12 and not column.is_demographic:
            layout.ignore(column, "most people have a value of their own")  # It would identify them.
            layout.unshared |= {column} if word_count(column.header) >= 3 else set()
        else:
            layout.attributes.append(column)
            named = coded and not column.is_code and word_count(column.header) <= 3
            fact = (
                column.is_demographic
                or column.is_background
                or column.asks_a_fact
                or column.names_a_fact
                or named
            )
            layout.choices |= set() if fact else {column}
    layout.texts.sort(key=lambda column: column.position)


def _is_heading(column: Column, prose: Sequence[Column]) -> bool:
    """Whether a column files the rows under sentences that recur, while another has each row's own words."""
    if column not in prose or column.header.endswith("?") or word_count(column.header) > 3:
        return False
    repeated = sum(count for count in column.counts.values() if count > 1)
    own_words = any(len(other.counts) >= 0.9 * other.counts.total() for other in prose)
    return own_words and len(column.counts) > 2 and repeated >= 0.8 * column.counts.total()
