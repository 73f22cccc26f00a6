"""Settle what each column of opinions holds, and doubt those that were passed over."""

from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.shapes.columns import Column
from fairslate.scenarios.readers.shapes.layout import Layout
from fairslate.scenarios.readers.shapes.options_in_cells import is_ranking, joined_options, never_repeat
from fairslate.scenarios.readers.shapes.scales import split_labels
from fairslate.scenarios.readers.shapes.wide import grids, mostly_grades, unknown_scales
from fairslate.scenarios.readers.vocabulary import meaning
from fairslate.text.sentences import word_count


def has_strong_words(column: Column) -> bool:
    return column.kind == "agreement" and any(
        meaning(cell) in (("agreement", 2), ("agreement", -2)) for cell in column.tally
    )


def settle_kinds(layout: Layout) -> None:
    """Tell votes from ratings, and list what can be ticked or ranked."""
    asked = layout.asked_for_ratings
    plain = [column for column in layout.statements if not layout.kinds.get(column)]
    grades = [column for column in plain if column.kind == "grade"]
    worded = bool(grades) or any(map(has_strong_words, plain))
    # Among ratings, a statement that everyone gave 0 or 1 is one more of them.
    signed = [any(-1 in c.numbers() for c in plain if c.kind == kind) for kind in ("sign", "grade")]
    signs = mostly_grades(plain) and signed != [True, False]
    for column in plain:
        graded = {"grade": True, "agreement": worded, "sign": signs, None: worded}.get(column.kind, False)
        layout.kinds[column] = "rating" if graded or (asked and column.kind != "yes/no") else "votes"
    for grid in grids(grades):
        if 2 < len(grid) == max(max(c.numbers(), default=0) for c in grid) and never_repeat(grid):
            layout.places.update(grid)
            layout.why |= dict.fromkeys(grid, "places in a ranking, where 1 is best")
    for column, kind in layout.kinds.items():
        if kind in ("ticks", "ranking"):
            given = split_labels(layout.given[column].scale) if column in layout.given else ()
            one_place = kind == "ranking" and sum(c.stem == column.stem != "" for c in layout.kinds) > 1
            found = (
                tuple(column.tally) if one_place else joined_options(column) or joined_options(column, True)
            )
            layout.options[column] = given or found


def find_lists(layout: Layout) -> None:
    """Ticks and rankings that give no statements are still questions with options, and no lists of texts."""
    for column in layout.choices:
        if options := joined_options(column):
            layout.options[column] = options
            layout.lists[column] = "ranking" if is_ranking(column, options) else "ticks"
            layout.why[column] = f"a list of options. The kind {layout.lists[column]} makes each a statement"


def doubt_the_rest(layout: Layout, options: ReadOptions) -> None:
    """Point out whatever could be an opinion and is not read as one."""
    if layout.vote or layout.question or options.shape == "text" or options.statement_column:
        return
    unread = [c for c in (*layout.choices, *layout.why) if c not in layout.given and c not in layout.kinds]
    unread = sorted(set(unread) - {*layout.lists, *layout.doubts}, key=lambda column: column.position)
    for column in unread:
        if column.kind and not column.is_code:
            layout.doubts[column] = (
                "kept as a plain question, since nothing shows that it holds votes. If it does, set its kind "
                f"to {'rating' if column.kind == 'grade' else 'votes'}"
            )
    alike = unknown_scales(unread)
    for column in alike:
        layout.options[column] = column.value_labels or tuple(column.counts)
        # Going on without the rows of a grid would report a survey as having no votes.
        rows = sum(other.stem == column.stem for other in alike) > 1 and (column.stem or column.is_code)
        rows = rows or (len(alike) > 2 and not layout.texts)
        (layout.unclear if rows and not layout.kinds else layout.doubts)[column] = (
            "looks like a scale in unknown words, and is not read as votes. Set its kind to rating and "
            "order its scale from worst to best, or set its kind to choice"
        )
    if not (layout.kinds or layout.texts or layout.unclear or options.shape):
        for column in sorted(
            layout.choices - layout.chosen - layout.lists.keys(), key=lambda column: column.position
        ):
            if word_count(column.header) >= 3 and 2 <= len(column.counts) <= 20 and not column.numbers():
                layout.kinds[column] = "options"
                layout.statements.append(column)
                layout.attributes.remove(column)
                layout.doubts[column] = "the form has no votes, so each option is a statement"
