"""The stated limits on input, which sit well above real use and can be raised."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace

from fairslate.core.errors import InputError


@dataclass(frozen=True)
class Limits:
    """The most that a reader accepts. Raise one with ``--limit NAME=VALUE``."""

    file_mb: int = 2_500
    """Megabytes in a table, once unpacked."""
    ballot_mb: int = 100
    """Megabytes in a ballot file, which is parsed more slowly than a table."""
    lines: int = 40_000_000
    """Lines in a text file, or rows in a sheet."""
    participants: int = 20_000_000
    """People, with weights counted in full."""
    statements: int = 50_000
    """Statements, candidates, or columns of a table."""
    cells: int = 1_000_000_000
    """Participants times statements."""
    text_length: int = 100_000
    """Characters in one cell."""
    zip_ratio: int = 200
    """Unpacked over packed size, for zip and xlsx contents above 50 MB."""
    zip_members: int = 10_000
    """Files in a zip or xlsx archive."""

    def check(self, name: str, found: float, where: str, what: str) -> None:
        """Refuse input whose size ``found``, counted in ``what``, is over the limit called ``name``."""
        allowed = getattr(self, name)
        if found > allowed:
            needed = int(-(-found // 1))
            raise InputError(
                f"{where}: {needed:,} {what} is over the limit of {allowed:,}. "
                f"If that is meant, raise it with [[--limit {name}={needed}]] or more."
            )

    def check_shape(self, participants: int, statements: int, where: str) -> None:
        """Refuse a population before its matrix is allocated."""
        self.check("participants", participants, where, "participants")
        self.check("statements", statements, where, "statements")
        self.check("cells", participants * statements, where, "participants × statements")


DEFAULT_LIMITS = Limits()


def parse_limits(given: Limits | Mapping[str, int] | Iterable[str] | None) -> Limits:
    """The default limits, changed by a mapping or by ``NAME=VALUE`` strings."""
    if isinstance(given, Limits):
        return given
    listed = [given] if isinstance(given, str) else given or ()
    pairs = listed.items() if isinstance(listed, Mapping) else [item.partition("=")[::2] for item in listed]
    known = [field.name for field in fields(Limits)]
    changes = {}
    for spelled, value in pairs:
        name = spelled.strip().lower().replace("-", "_")
        if name not in known:
            raise InputError(f"There is no limit called {spelled!r}. The limits are: {', '.join(known)}.")
        digits = str(value).strip().replace("_", "").replace(",", "")
        if not (digits.isdecimal() and len(digits) < 19 and int(digits) > 0):
            raise InputError(f"The limit {name} needs a whole number above 0, as in [[--limit {name}=1000]].")
        changes[name] = int(digits)
    return replace(DEFAULT_LIMITS, **changes)
