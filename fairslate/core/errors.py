"""The errors that a user can cause, each with the exit status of its command.

A message marks each option that it names: `Raise [[--min-votes]]`, or `Add [[--llm local]]`. The command
line shows the flag, and a Python caller sees the keyword. Nothing else in a message is touched.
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
_MARKED = re.compile(r"\[\[(?P<flag>-k|--[a-z-]+)(?: (?P<value>.*?))?\]\]")


def _as_keyword(found: re.Match[str]) -> str:
    flag, value = found["flag"], found["value"]
    keyword = _KEYWORDS.get(flag, flag[2:].replace("-", "_"))
    if value is None:
        return f"`{keyword}`"
    name, equals, number = value.partition("=")
    if equals and flag in ("--limit", "--set"):
        return f"`{keyword}={{{name!r}: {number}}}`"
    literal = value[0] in "'\"" or value.isdecimal() or value.isupper()
    return f"`{keyword}={value if literal else repr(value)}`"


class FairslateError(Exception):
    """A failure whose message says what is wrong, where, and what to do."""

    exit_status = 2

    @property
    def marked(self) -> str:
        """The message with its marks, to quote in another error."""
        return super().__str__()

    @property
    def with_flags(self) -> str:
        """The message as the command line gives it."""
        return _MARKED.sub(lambda found: found[0][2:-2], self.marked)

    def __str__(self) -> str:
        return _MARKED.sub(_as_keyword, self.marked)


class InputError(FairslateError, ValueError):
    """Bad input or usage."""


class ModelError(FairslateError):
    """A language model could not be reached, or its budget ran out."""

    exit_status = 3
