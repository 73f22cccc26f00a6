"""The words that participants read: the catalogue's, unless the organiser's file has others."""

import json
import logging
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.core.files import write_text, write_without_loss
from fairslate.core.names import nearest
from fairslate.report.guess_language import guess_language
from fairslate.report.language import ENGLISH, PLACEHOLDER, Language, fill_in, find_language
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile

NAME = "phrases.toml"
#: The lines of the file that are no phrases.
SETTINGS = {"format", "language", "direction"}
_LINE = re.compile(r'^(\w+) = ".*"', re.MULTILINE)
#: Phrases of format 1 that would now say something untrue.
_RETIRED = ("erase_confirm", "slate_explained")
#: The words that formats 1 and 2 put in every file, and which are therefore not the organiser's choice.
_SUPERSEDED = {
    "no_camps": "The votes show no camps: people do not fall into sides. "
    "Do not read these statements as the views of separate groups."
}
_log = logging.getLogger("fairslate")


@dataclass(frozen=True)
class Phrases:
    """The report is in their `language` too. `by_model` says whether a model translated any of the words."""

    words: Mapping[str, str]
    language: Language
    by_model: bool = False

    def __call__(self, key: str, **values: object) -> str:
        return fill_in(self.words[key], values)


def phrases_in(folder: Path, language: Language | None = None, statements: Sequence[str] = ()) -> Phrases:
    """The phrases in a language, with those that the folder's file has changed. A new folder gets that file.

    By default the language is the one that the file names or, if that is English, that of the statements.
    """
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
        own = {key: text for key, text in own.items() if text != _SUPERSEDED.get(key)}
        _rewrite(path, source, own)
    changed = {key: text for key, text in own.items() if text != english[key]}
    if language is None:
        language = find_language(changed.get("language") or guess_language(statements)) or ENGLISH
    else:
        changed = {key: text for key, text in changed.items() if key not in SETTINGS}
    translated = {key: language.translate(text) for key, text in english.items()}
    by_model = language.by_model and bool(english.keys() - changed.keys() - SETTINGS - {"translated"})
    return Phrases(
        translated | {"language": language.code, "direction": language.direction} | changed,
        language,
        by_model,
    )


def _rewrite(path: Path, source: str, own: Mapping[str, str]) -> None:
    """Give an earlier file the new phrases, in English. It keeps its own, and a copy is kept as it was."""

    def keep_own(line: re.Match[str]) -> str:
        return f"{line[1]} = {json.dumps(own[line[1]], ensure_ascii=False)}" if line[1] in own else line[0]

    write_without_loss(path, _LINE.sub(keep_own, source))
    if find_language(own.get("language", "en")) is None:
        _log.warning(f"{path} has new phrases, which are in English until you translate them.")


def _check(own: Mapping[str, object], english: Mapping[str, str], path: Path) -> None:
    for key, text in own.items():
        if key not in english:
            raise InputError(f"{path} has an unknown phrase, {key!r}.{nearest(key, english)}")
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"In {path}, {key} must be some text in quotation marks.")
        if extra := set(PLACEHOLDER.findall(text)) - set(PLACEHOLDER.findall(english[key])):
            raise InputError(
                f"In {path}, {key} cannot use {{{min(extra)}}}. In English it is: {english[key]}"
            )
