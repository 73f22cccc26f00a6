"""Read the organiser's opening statements."""

from collections.abc import Iterable
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.core.text import one_line
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import TABLE_SUFFIXES, quote, read_table
from fairslate.server import limits
from fairslate.server.changes import fault_of

_COLUMNS = ("comment-body", "comment_text", "statement", "statements", "text", "comment", "txt")


def read_seeds(path: Path) -> list[str]:
    """From a text file with one a line, or a table, such as a Polis export's comments.csv."""
    if path.suffix.lower() == ".txt" or path.suffix.lower() not in TABLE_SUFFIXES:
        texts = decode(InputFile(path).read(), str(path))[0].split("\n")
    else:
        table = read_table(path, expect=_COLUMNS)
        if (column := table.find(*_COLUMNS)) is None:
            raise InputError(
                f"{path} has no column called statement. Give the statements' column that heading, or save "
                "them as a .txt file with one a line."
            )
        texts = list(table.texts(column))
        if (moderated := table.find("moderated")) is not None:
            texts = [t for t, m in zip(texts, table.texts(moderated), strict=True) if not m.startswith("-1")]
    if not (seeds := check_seeds(texts, str(path))):
        raise InputError(f"{path} holds no statements. Write one a line.")
    return seeds


def check_seeds(texts: Iterable[str], where: str) -> list[str]:
    """Each on one line, without the blank ones."""
    seeds = [line for line in map(one_line, texts) if line]
    for seed in seeds:
        if fault := fault_of(seed):
            why = "no words" if fault == "empty" else f"over {limits.STATEMENT_CHARACTERS} characters"
            raise InputError(f"In {where}, the statement {quote(seed)} has {why}. Change it or delete it.")
    if len(seeds) > limits.STATEMENTS:
        raise InputError(f"{where} has {len(seeds):,} statements, and the limit is {limits.STATEMENTS:,}.")
    return seeds
