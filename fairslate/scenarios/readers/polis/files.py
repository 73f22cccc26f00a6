"""Find the files of a Polis export, whatever a download has done to their names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import TABLE_SUFFIXES

# The matrix comes first, since its name ends like the list's.
_ROLES = re.compile(
    r"(?:(?P<matrix>participants?[-_ ]?votes)|(?P<votes>votes)|(?P<comments>comments)|(?P<summary>summary)|"
    r"(?P<participants>participants))"
    r"(?: ?\(\d+\)| \d+| - copy| copy)?(?:\.csv)?\.\w+$"
)

ATTRIBUTION_FILE = "ATTRIBUTION.txt"


@dataclass(frozen=True)
class ExportFiles:
    comments: InputFile | None = None
    votes: InputFile | None = None
    matrix: InputFile | None = None
    summary: InputFile | None = None
    participants: InputFile | None = None
    attribution: InputFile | None = None


def export_files(sources: Sequence[InputFile]) -> ExportFiles:
    """Which of these files plays which part."""
    found: dict[str, InputFile] = {}
    for source in sources:
        match = _ROLES.search(source.name) if source.name.endswith(TABLE_SUFFIXES) else None
        if match and match.lastgroup:
            earlier = found.setdefault(match.lastgroup, source)
            if earlier != source:
                raise InputError(
                    f"{earlier} and {source} are two files of the same kind. Keep one export to a folder or "
                    "zip, or name the folder of the one that you mean."
                )
    attribution = next((source for source in sources if source.name == ATTRIBUTION_FILE.lower()), None)
    return ExportFiles(**found, attribution=attribution)
