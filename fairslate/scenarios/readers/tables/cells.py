"""What a header or a cell means, however a person or a spreadsheet spelled it."""

import math
import re
import unicodedata

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", "-", "–", "—", "."})
_TRUE = frozenset({"true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui", "sí"})
_FALSE = frozenset({"false", "f", "no", "n", "falsch", "faux", "falso", "onwaar", "nein", "non"})
_PLAIN = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<mark>[,. '’])\d{3}((?P=mark)\d{3})*(?P<rest>(?!(?P=mark))[.,]\d+)?")
_THOUSAND_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_WHOLE_WITH_ZEROS = re.compile(r"(-?\d+)[.,]0{1,2}")


def header_key(name: str) -> str:
    """A name with case, spaces and punctuation taken out, for matching.

    >>> header_key("Comment ID") == header_key("comment-id") == header_key("commentId")
    True
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def tidy(cell: str) -> str:
    """A cell without padding or the invisible differences that copying and pasting leave."""
    if cell.isascii():
        return cell.strip()
    spaced = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    return spaced.strip().strip("\ufeff\u200b\u200e\u200f").strip()


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, or holds what R, pandas, SQL or a typist writes for empty."""
    return cell.casefold() in _MISSING


def parse_number(cell: str) -> float | None:
    """The number in a cell, or None if there is none or, as in ``1,234``, it could be two.

    >>> [parse_number(cell) for cell in ("1,0", "−1", "1,500,232", "1,234", "many")]
    [1.0, -1.0, 1500232.0, None, None]
    """
    if len(cell) > 40:
        return None
    text = unicodedata.normalize("NFKC", cell).lstrip("'").replace("−", "-").replace("–", "-")
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if _THOUSAND_OR_DECIMAL.fullmatch(text):
        return None
    if not _PLAIN.fullmatch(text):
        grouped = _GROUPED.fullmatch(text)
        if not grouped:
            return None
        text = text.replace(grouped["mark"], "")
    number = float(text.replace(",", "."))
    return number if math.isfinite(number) else None


def parse_flag(cell: str) -> bool | None:
    """True or false as spreadsheets write them, or None if the cell is neither. Empty is false."""
    word = cell.casefold()
    if word in _TRUE or parse_number(cell) == 1:
        return True
    return False if word in _FALSE or is_missing(cell) or parse_number(cell) == 0 else None


def plain_id(cell: str) -> str:
    """An id without the ``.0`` that a spreadsheet or pandas gave it. ``007`` stays as it is."""
    whole = _WHOLE_WITH_ZEROS.fullmatch(cell)
    return whole[1] if whole else cell


def cell_text(value: object) -> str:
    """A typed value from a sheet, a JSON record or a DataFrame, as a CSV file would hold it."""
    if value is None:
        return ""
    if isinstance(value, str):
        # JSON can spell half a surrogate pair, which no file can be written with.
        text = value if value.isascii() else value.encode("utf-8", errors="replace").decode("utf-8")
        return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    return cell_text(str(value))


def quote(cell: str, width: int = 60) -> str:
    """A cell as an error message shows it: short, on one line, with control characters spelled out."""
    return repr(cell if len(cell) <= width else cell[: width - 1] + "…")
