"""Read a list of options and their aliases: a table, plain lines, JSON, TOML or YAML."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from fairslate.core.errors import InputError
from fairslate.core.text import one_line
from fairslate.preferences.comparison import Option
from fairslate.preferences.mentions import name_key
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import Table, header_key, is_frame, is_missing, quote, read_table

MOST_OPTIONS = 500
MOST_ALIASES = 100
LONGEST_NAME = 200
_NAME = ("option", "name", "options", "alternative", "proposal")
_ALIASES = re.compile(r"(alias(es)?|synonyms?|othernames?|alsocalled|aka)\d*")


def read_options(source: Any) -> tuple[Option, ...]:
    """From a file, a DataFrame, a mapping of names to aliases, or a list of names or of `Option`s."""
    if is_frame(source):
        return _check_options(list(_from_table(read_table(source))), "The options")
    if not isinstance(source, str | os.PathLike):
        return _check_options(list(_from_data(source, "The options")), "The options")
    return _check_options(list(_from_file(Path(source))), str(source))


def _from_file(path: Path) -> Iterator[Option]:
    suffix = path.suffix.lower()
    if suffix not in (".json", ".toml", ".yaml", ".yml", ".txt", ""):
        return _from_table(read_table(path, expect=(*_NAME, "aliases")))
    text, _ = decode(InputFile(path).read(), str(path))
    if suffix in (".txt", ""):
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        if lines and header_key(re.split(r"[,;\t]", lines[0])[0]) in _NAME and not lines[0].endswith(":"):
            return _from_table(read_table(path, expect=(*_NAME, "aliases")))
        return (_from_line(line) for line in lines if not re.fullmatch(r"# .*|options:", line, re.I))
    try:
        if suffix in (".json", ".toml"):
            data = json.loads(text) if suffix == ".json" else tomllib.loads(text)
        else:
            data = yaml.load(text, yaml.BaseLoader)  # Builds text only, so an option called "No" stays "No".
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"{path} is not valid {suffix[1:].upper()}: {one_line(str(error), 200)}") from error
    return _from_data(data, str(path))


def _from_line(line: str) -> Option:
    """`Name`, `Name: alias, alias` or `Name | alias | alias`."""
    name, *rest = re.split(r"\s*(?:\||\t|:\s|:$)\s*", line, maxsplit=1)
    return Option(name, _split("".join(rest)))


def _split(aliases: str) -> tuple[str, ...]:
    """A comma separates only where nothing else does, since a name may hold one."""
    parts = re.split(r"[|;\t\n]" if re.search(r"[|;\t\n]", aliases) else ",", aliases)
    return tuple(part.strip() for part in parts if part.strip())


def _from_table(table: Table) -> Iterator[Option]:
    names = table.require(*_NAME)
    others = [column for column, title in enumerate(table.header) if _ALIASES.fullmatch(header_key(title))]
    if not others and len(table.header) > 1:
        raise InputError(
            f"{table.name} has no column called 'aliases'. Its columns are {table.describe_columns()}. "
            "Rename the one with the options' other names, or add an empty one."
        )
    for row, name in enumerate(table.texts(names)):
        if not name:
            raise InputError(f"{table.where(row, names)} is empty. Name the option, or delete the row.")
        cells = (table.cell(row, column) for column in others)
        yield Option(name, tuple(alias for cell in cells if not is_missing(cell) for alias in _split(cell)))


def _from_data(data: Any, where: str) -> Iterator[Option]:
    if isinstance(data, Mapping) and len(data) == 1 and set(data) <= {"options", "option"}:
        (data,) = data.values()
    if isinstance(data, Mapping):
        data = [{"name": name, "aliases": aliases} for name, aliases in data.items()]
    if not isinstance(data, list | tuple):
        raise InputError(f"{where}: expected a list of options, or a mapping from names to aliases.")
    for number, entry in enumerate(data, 1):
        if isinstance(entry, Option):
            yield entry
            continue
        fields = entry if isinstance(entry, Mapping) else {"name": entry}
        name, aliases = fields.get("name", fields.get("option")), fields.get("aliases") or ()
        if isinstance(aliases, Mapping):
            aliases = aliases.get("aliases", aliases)
        if isinstance(aliases, str):
            aliases = _split(aliases)
        listed = isinstance(aliases, list | tuple) and len(aliases) <= MOST_ALIASES
        if not listed or not all(isinstance(word, str) for word in (name, *aliases)):
            raise InputError(
                f"{where}, option {number}: expected a `name` and a list of up to {MOST_ALIASES} `aliases`, "
                "all as text."
            )
        yield Option(str(name).strip(), tuple(alias.strip() for alias in aliases if alias.strip()))


def _check_options(options: list[Option], where: str) -> tuple[Option, ...]:
    if not 2 <= len(options) <= MOST_OPTIONS:
        raise InputError(f"{where}: list from 2 to {MOST_OPTIONS} options, not {len(options):,}.")
    owners: dict[str, int] = {}
    for index, option in enumerate(options):
        if len(option.aliases) > MOST_ALIASES:
            raise InputError(f"{where}: {quote(option.name)} has over {MOST_ALIASES} aliases. Drop some.")
        for name in option.names:
            if not 0 < len(name) <= LONGEST_NAME:
                raise InputError(f"{where}, option {index + 1}: a name takes 1 to {LONGEST_NAME} characters.")
            owner = owners.setdefault(name_key(name), index)
            if owner != index:
                raise InputError(
                    f"{where}: {quote(name)} names both option {owner + 1} ({quote(options[owner].name)}) "
                    f"and option {index + 1} ({quote(option.name)}). Keep it for one of them."
                )
    return tuple(options)
