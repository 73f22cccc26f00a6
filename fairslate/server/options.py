"""The keywords of `fairslate.serve`, and the flags of its command."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from fairslate.core.errors import InputError
from fairslate.core.options import check_options, option
from fairslate.server import limits


@dataclass(frozen=True)
class ServeOptions:
    """The question and the number of seats are stored, and stay as they were if left out."""

    question: str | None = option(None, "What people are asked.", "TEXT")
    statements: Path | None = option(
        None, "Opening statements: a text file with one a line, or a table.", "FILE"
    )
    k: int | None = option(
        None, "Seats on the slate: 5 at first.", "K", least=1, most=limits.SEATS, flag="-k"
    )
    host: str = option("127.0.0.1", "The address to listen on. By default, this machine alone.", "ADDRESS")
    port: int | None = option(
        None, "0 picks a free one. By default the last one, or 8000.", "N", least=0, most=65535
    )
    public_url: str | None = option(None, "The address that people use, for the links and QR code.", "URL")

    def __post_init__(self) -> None:
        check_options(self)
        if not self.host.strip():
            raise InputError("[[--host]] is empty. Give an address, such as 127.0.0.1.")
        if self.public_url is not None and not _is_site(self.public_url):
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
