"""Comment lines that carry statements' ids and texts through formats that only number their candidates.

Other programs skip them. They are JSON, so that any text survives on one line.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from fairslate.core.errors import InputError
from fairslate.core.statement import Statement

FORMAT = 1
_VERSION = re.compile(r"^# FAIRSLATE FORMAT: *(\d{1,9})", re.MULTILINE)
_STATEMENT = re.compile(r"^# FAIRSLATE STATEMENT (\d{1,9}): (.*)$", re.MULTILINE)
_NOTE = re.compile(r"^# FAIRSLATE NOTE: (.*)$", re.MULTILINE)


def annotated_notes(text: str) -> list[str]:
    return [note.strip() for note in _NOTE.findall(text)]


def apply_annotations(candidates: Sequence[Statement], text: str, name: str) -> Sequence[Statement]:
    """The candidates with the ids and texts that an export gave them, if this file is one."""
    version = _VERSION.search(text)
    if version is None:
        return candidates
    if int(version[1]) > FORMAT:
        raise InputError(
            f"{name} was exported in format {version[1]}, by a newer fairslate. Upgrade to read it."
        )
    found = {candidate.id: replace(candidate, text="") for candidate in candidates}
    for match in _STATEMENT.finditer(text):
        try:
            pair = json.loads(match[2])
        except (ValueError, RecursionError):
            pair = None
        if match[1] not in found or not isinstance(pair, list) or list(map(type, pair)) != [str, str]:
            line = text.count("\n", 0, match.start()) + 1
            raise InputError(
                f"{name}, line {line}: this statement's id and text are damaged. Export it again."
            )
        found[match[1]] = Statement(*(part.encode(errors="replace").decode() for part in pair))
    if len({statement.id for statement in found.values()}) < len(found):
        raise InputError(f"{name} gives two statements the same id. Export it again.")
    return list(found.values())
