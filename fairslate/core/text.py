"""Keep people's text as text, wherever it is shown."""

import re

# Control codes, and the overrides that reorder the text which follows them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def printable(text: str) -> str:
    """The text without anything that a terminal would obey. Line breaks and tabs stay."""
    return _CONTROLS.sub("", text)


def one_line(text: str, width: int | None = None) -> str:
    """Printable text on a single line, cut to `width` characters with an ellipsis."""
    line = printable(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1].rstrip() + "…"


def spreadsheet_safe(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet would run it as a formula."""
    if text.isalnum():
        return text
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return "'" + text if risky and not _NUMBER.fullmatch(text) else text


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """A number with its noun: `1 person`, `2,031 people`."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
