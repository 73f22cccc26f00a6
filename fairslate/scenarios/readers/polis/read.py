"""Put a Polis export's files together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.persona import Attribute
from fairslate.core.scenario import Scenario
from fairslate.scenarios.readers.attributes import attribute_of, spread
from fairslate.scenarios.readers.dates import period
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.polis import signs
from fairslate.scenarios.readers.polis.comments import COMMENT_COLUMNS, Comments, by_number, read_comments
from fairslate.scenarios.readers.polis.files import ExportFiles
from fairslate.scenarios.readers.polis.votes import VOTER, Cast, read_vote_list, read_vote_matrix
from fairslate.scenarios.readers.private import is_private
from fairslate.scenarios.readers.reading import Log, RawInput
from fairslate.scenarios.readers.sources import MEGABYTE, InputFile
from fairslate.scenarios.readers.tables import quote, read_table

# A second, larger copy of the votes is not worth its memory when the totals can check the signs.
_LARGEST_MATRIX_TO_COMPARE = 20 * MEGABYTE


def read_polis(files: ExportFiles, name: str, options: ReadOptions) -> RawInput:
    """The conversation in ``files``. With no vote file, its authors are the participants."""
    if files.comments is None:
        raise InputError(
            f"{name} has no comments.csv, which holds a Polis conversation's statements. Add it."
        )
    log = Log({"format": "Polis export"})
    table = read_table(files.comments, options, expect=COMMENT_COLUMNS)
    log.table(table)
    comments = read_comments(table, options.limits, log)
    cast = _read_cast(files, comments, options, log)
    if cast is None:
        log.note(
            "This export has no vote file (votes.csv or participants-votes.csv). `themes` and "
            "`run --llm` work from the texts alone."
        )
        authors = {s.author for s in comments.statements if s.author and s.id not in comments.rejected}
        scenario = Scenario(tuple(by_number(authors)), comments.statements)
    else:
        scenario = Scenario(tuple(cast.participants), comments.statements, votes=cast.votes)
    if files.participants:
        attributes = _read_attributes(files.participants, scenario.participants, options, log)
        scenario = replace(scenario, attributes=tuple(attributes))
    if "dates" not in log.detected:
        log.guess("dates", period("Statements were written", table, table.find("timestamp")))
    totals = zip(comments.statements, comments.totals.tolist(), strict=True)
    exported = {each.id: (int(pair[0]), int(pair[1])) for each, pair in totals if math.isfinite(sum(pair))}
    source = replace(log.source(), exported=exported)
    return RawInput(replace(scenario, source=source), comments.rejected, comments.meta)


def _read_attributes(
    file: InputFile, people: Sequence[str], options: ReadOptions, log: Log
) -> Iterator[Attribute]:
    """`participants.csv`: a column of voters' ids, and a column for each attribute."""
    table = read_table(file, options, expect=VOTER)
    if (voter := table.find(*VOTER)) is None:
        log.note(f"{table.file_name} has no voter-id column, so it was not read.")
        return
    who = table.unique_ids(voter).among(people)
    table, who = table.rows(who >= 0), who[who >= 0]
    for found in (attribute_of(table, column) for column in range(len(table.header)) if column != voter):
        if is_private(found.name, found.values):
            log.note(f"{table.file_name}: did not read {quote(found.name)}, which could identify people.")
        else:
            yield replace(found, codes=spread(found.codes, who, len(people)))


def _read_cast(files: ExportFiles, comments: Comments, options: ReadOptions, log: Log) -> Cast | None:
    source = files.votes or files.matrix
    if source is None:
        return None
    cast = (read_vote_list if files.votes else read_vote_matrix)(source, comments.ids, options, log)
    log.guess("votes from", source.name)
    if not len(cast.votes):
        raise InputError(
            f"{source} has no usable votes. Export the conversation again once people have voted."
        )
    if options.flip_votes:
        cast = replace(cast, votes=replace(cast.votes, value=-cast.votes.value))
    log.guess("agree is", "-1" if options.flip_votes else "1")
    against = _contradiction(cast, files, comments, options, log)
    if against and options.flip_votes is None:
        raise InputError(
            f"The votes in {source} look reversed: flipped, they fit {against} better. Agree is -1 in "
            "Polis's API dumps and 1 in its CSV exports. Use [[--flip-votes]], or [[--no-flip-votes]] to "
            "read them as they are."
        )
    if against:
        log.warn(
            f"The votes look flipped. Read as you asked, they contradict {against}. "
            "Check that agree and disagree are right."
        )
    return cast


def _contradiction(
    cast: Cast, files: ExportFiles, comments: Comments, options: ReadOptions, log: Log
) -> str | None:
    """What, if anything, the votes would fit better if they were flipped."""
    if signs.reversed_against_totals(cast.votes, comments.totals):
        return "the totals in comments.csv"
    if files.votes is None or files.matrix is None:
        return None
    try:
        if np.isfinite(comments.totals).any() and files.matrix.size > _LARGEST_MATRIX_TO_COMPARE:
            return None
        matrix = read_vote_matrix(files.matrix, comments.ids, options, Log())
    except InputError:
        log.note(f"{files.matrix.name} could not be read, so the votes were not compared with it.")
        return None
    return files.matrix.name if signs.reversed_against_matrix(cast, matrix) else None
