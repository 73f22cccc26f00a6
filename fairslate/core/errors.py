"""The errors that a user can cause, each with the exit status of its command.

A message is written once, with the command line's flags. A Python caller sees keywords in their place.
"""

import re

#: The flags that are not simply a keyword's name with hyphens.
_KEYWORDS = {
    "-k": "k",
    "--slate": "ids",
    "--set": "settings",
    "--limit": "limits",
    "--flip-votes": "flip_votes=True",
    "--no-flip-votes": "flip_votes=False",
    "--no-fill": "fill=False",
    "--no-cache": "cache=False",
}
# A command in backticks stays as it is. What follows a flag is its value if it is no ordinary word.
_FLAG = re.compile(
    r"`[^`]*`|(?<![^\s(])(?P<flag>-k|--[a-z][a-z-]*[a-z])\b"
    r"(?: (?P<value>'[^']*'|(?:local|tfidf|linear|[A-Z]+|[\w.,:=/-]*[\d:=-][\w.,:=/-]*)(?<![.,:])(?![\w'])))?"
)


def _as_keyword(found: re.Match[str]) -> str:
    flag, value = found["flag"], found["value"]
    if flag is None:
        return found[0]
    keyword = _KEYWORDS.get(flag, flag[2:].replace("-", "_"))
    if value is None or "=" in keyword or value.startswith("--"):
        return f"`{keyword}`" + (" " + _FLAG.sub(_as_keyword, value) if value else "")
    name, equals, number = value.partition("=")
    if equals and flag in ("--limit", "--set"):
        return f"`{keyword}={{{name!r}: {number}}}`"
    return (
        f"`{keyword}={value if value[0] == chr(39) or value.isdecimal() or value.isupper() else repr(value)}`"
    )


class FairslateError(Exception):
    """A failure whose message says what is wrong, where, and what to do."""

    exit_status = 2

    @property
    def with_flags(self) -> str:
        """The message as the command line gives it."""
        return super().__str__()

    def __str__(self) -> str:
        return _FLAG.sub(_as_keyword, self.with_flags)


class InputError(FairslateError, ValueError):
    """Bad input or usage."""


class ModelError(FairslateError):
    """A language model could not be reached, or its budget ran out."""

    exit_status = 3
