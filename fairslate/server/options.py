"""The keywords of `fairslate.serve`, and the flags of its command."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from fairslate.core.errors import InputError
from fairslate.core.options import check_options, option
from fairslate.server import limits

#: As the public address or the language, this forgets the one that was stored.
FORGET = "none"


@dataclass(frozen=True)
class ServeOptions:
    """The question and the seats set up a new consultation. The addresses and language are remembered."""

    question: str | None = option(None, "What people are asked, in a new consultation.", "TEXT")
    statements: Path | None = option(
        None, "Opening statements: a text file with one a line, or a table.", "FILE"
    )
    k: int | None = option(
        None, "Seats on a new consultation's slate: 5 by default.", "K", least=1, most=limits.SEATS, flag="-k"
    )
    host: str | None = option(
        None, "The address to listen on. By default the last one, or this machine alone.", "ADDRESS"
    )
    port: int | None = option(
        None, "0 picks a free one. By default the last one, or 8000.", "N", least=0, most=65535
    )
    public_url: str | None = option(
        None,
        "The address that people use, for the links and QR code. It is remembered; none forgets it.",
        "URL",
    )
    language: str | None = option(
        None,
        "The language of the pages and the report, such as de, or a .po file. "
        "It is remembered; none forgets it.",
        "CODE",
    )
    new_link: bool = option(False, "Replace the organiser's link, so that the old one stops working.")

    def __post_init__(self) -> None:
        check_options(self)
        if self.host is not None and not self.host.strip():
            raise InputError("[[--host]] is empty. Give an address, such as 127.0.0.1.")
        if self.public_url not in (None, FORGET) and not _is_site(str(self.public_url)):
            raise InputError(
                "[[--public-url]] must be an address with no path, such as https://vote.example.org."
            )


def _is_site(text: str) -> bool:
    try:
        parts = urlsplit(text)
        rest = parts.path.strip("/") + parts.query + parts.fragment
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not rest
    except ValueError:
        return False
