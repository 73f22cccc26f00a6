"""The words that participants read, from a file that the organiser can translate."""

import json
import logging
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.core.files import write_text, write_without_loss
from fairslate.core.names import nearest
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile

NAME = "phrases.toml"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_LINE = re.compile(r'^(\w+) = ".*"', re.MULTILINE)
#: Phrases of format 1 that would now say something untrue.
_RETIRED = ("erase_confirm", "slate_explained")
_log = logging.getLogger("fairslate")


@dataclass(frozen=True)
class Phrases:
    words: Mapping[str, str]

    def __call__(self, key: str, **values: object) -> str:
        text = self.words[key]
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]), text) if values else text


def phrases_in(folder: Path) -> Phrases:
    """The folder's phrases. If it has none, it gets the English ones to start from."""
    path, source = folder / NAME, (files(__package__) / NAME).read_text(encoding="utf-8")
    if not path.exists():
        write_text(path, source)
    english = tomllib.loads(source)
    try:
        own = tomllib.loads(decode(InputFile(path).read(), str(path))[0])
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{path} cannot be read: {error}. Each line is like agree = "Ja".') from None
    current, number = english.pop("format"), own.pop("format", 1)
    if number not in range(1, current + 1):
        raise InputError(
            f"{path} has format {number}, and this fairslate reads {current}. Upgrade fairslate."
        )
    own = {key: text for key, text in own.items() if key not in _RETIRED}
    _check(own, english, path)
    if number < current:
        _rewrite(path, source, own)
    return Phrases(english | own)


def _rewrite(path: Path, source: str, own: Mapping[str, str]) -> None:
    """Give an earlier file the new phrases, in English. It keeps its own, and a copy is kept as it was."""

    def keep_own(line: re.Match[str]) -> str:
        return f"{line[1]} = {json.dumps(own[line[1]], ensure_ascii=False)}" if line[1] in own else line[0]

    write_without_loss(path, _LINE.sub(keep_own, source))
    if own.get("language", "en") != "en":
        _log.warning(f"{path} has new phrases, which are in English until you translate them.")


def _check(own: Mapping[str, object], english: Mapping[str, str], path: Path) -> None:
    for key, text in own.items():
        if key not in english:
            raise InputError(f"{path} has an unknown phrase, {key!r}.{nearest(key, english)}")
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"In {path}, {key} must be some text in quotation marks.")
        if extra := set(_PLACEHOLDER.findall(text)) - set(_PLACEHOLDER.findall(english[key])):
            raise InputError(
                f"In {path}, {key} cannot use {{{min(extra)}}}. In English it is: {english[key]}"
            )
