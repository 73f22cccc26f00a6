"""The words that participants read, from a file that the organiser can translate."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from fairslate.core.errors import InputError
from fairslate.core.files import write_text
from fairslate.core.names import nearest
from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile

NAME = "phrases.toml"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Phrases:
    words: Mapping[str, str]

    def __call__(self, key: str, **values: object) -> str:
        return _PLACEHOLDER.sub(lambda found: str(values[found[1]]), self.words[key])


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
    for key, text in own.items():
        if key not in english:
            raise InputError(f"{path} has an unknown phrase, {key!r}.{nearest(key, english)}")
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"In {path}, {key} must be some text in quotation marks.")
        if extra := set(_PLACEHOLDER.findall(text)) - set(_PLACEHOLDER.findall(english[key])):
            raise InputError(
                f"In {path}, {key} cannot use {{{min(extra)}}}. In English it is: {english[key]}"
            )
    return Phrases(english | own)
