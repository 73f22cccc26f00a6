"""Download a conversation from The Computational Democracy Project's open data."""

import http.client
import re
import urllib.error
import urllib.request
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.files import staged_folder, write_text
from fairslate.scenarios.readers.limits import DEFAULT_LIMITS
from fairslate.scenarios.readers.polis.files import ATTRIBUTION_FILE
from fairslate.scenarios.readers.sources import MEGABYTE

#: A fixed commit, so that a name gives everyone the same votes.
COMMIT = "0bc2ce0f32c673f68da20b57bce15c457aa787b5"
REPOSITORY = "https://github.com/compdemocracy/openData"
RAW_FILES = f"https://raw.githubusercontent.com/compdemocracy/openData/{COMMIT}"
#: The conversations that fairslate is tested on. Any other folder of the repository can be named too.
CONVERSATIONS = {
    "15-per-hour-seattle": "Seattle's $15 minimum wage",
    "american-assembly.bowling-green": "Improving Bowling Green and Warren County",
    "austria-climate.5twd2jsnkf.2022-08-08": "Production, consumption and the climate in Austria (German)",
    "bg2050-volunteers": "Bowling Green in 2050",
    "brexit-consensus": "Can there be consensus on Brexit?",
    "canadian-electoral-reform": "Electoral reform in Canada",
    "london.youth.policing": "Young people and the scrutiny of policing in London",
    "march-on.operation-marchin-orders": "The priorities of the March On movement",
    "scoop-hivemind.taxes": "Tax in New Zealand",
    "scoop-hivemind.ubi": "A universal basic income for New Zealand",
    "vtaiwan.uberx": "The regulation of UberX in Taiwan (Chinese)",
}
_VOTE_FILES = ("votes.csv", "participants-votes.csv", "participant-votes.csv")
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,150}", re.ASCII)


@dataclass(frozen=True)
class Download:
    name: str
    folder: Path
    files: tuple[str, ...]
    attribution: str

    @property
    def has_votes(self) -> bool:
        return any(file in _VOTE_FILES for file in self.files)


def fetch(name: str, folder: Path | None = None, mirror: str | None = None, timeout: float = 60) -> Download:
    """Save the conversation's files and its attribution in `folder`, all of them or none."""
    if not _NAME.fullmatch(name):
        raise _unknown(name)
    address = (mirror or RAW_FILES).rstrip("/")
    if not address.startswith(("https://", "http://")):
        raise InputError(f"[[--mirror]] {mirror} must start with https:// or http://.")
    folder = folder or Path(name)
    attribution = (
        "Data gathered with Polis (compdemocracy.org/polis), from The Computational Democracy Project, under "
        f"CC BY 4.0: {REPOSITORY}/tree/{COMMIT}/{name}"
    )
    if (folder / "comments.csv").exists() and not (folder / ATTRIBUTION_FILE).exists():
        raise InputError(
            f"{folder} holds an export that was not fetched here. Choose another folder with [[--out]]."
        )
    # Another conversation's vote file, left beside these statements, would be read as theirs.
    with staged_folder(folder, "fetch", outdated=(*_VOTE_FILES, "summary.csv")) as scratch:
        if not _download(f"{address}/{name}/comments.csv", scratch / "comments.csv", timeout):
            raise _unknown(name)
        files = ["comments.csv"]
        for file in (*_VOTE_FILES, "summary.csv"):
            same_as_last = file == "participant-votes.csv" and "participants-votes.csv" in files
            if not same_as_last and _download(f"{address}/{name}/{file}", scratch / file, timeout):
                files.append(file)
        write_text(scratch / ATTRIBUTION_FILE, attribution + "\n")
    return Download(name, folder, (*files, ATTRIBUTION_FILE), attribution)


def _unknown(name: str) -> InputError:
    near = [known for known in CONVERSATIONS if name.lower() in known] or get_close_matches(
        name, CONVERSATIONS
    )
    guess = f" Did you mean {near[0]!r}?" if near and near[0] != name else ""
    return InputError(
        f"There is no public conversation called {name!r}.{guess} `fairslate fetch` lists some."
    )


def _download(url: str, target: Path, timeout: float) -> bool:
    """Whether the file exists there. Any other failure is an error, so that no export is left incomplete."""
    try:
        with urllib.request.urlopen(url, timeout=timeout) as reply:
            if reply.headers.get_content_type() == "text/html":
                raise InputError(f"{url} gave a web page, not a table. A proxy may want you to sign in.")
            _save(reply, url, target)
    except urllib.error.HTTPError as error:
        error.close()
        if error.code == http.HTTPStatus.NOT_FOUND:
            return False
        raise InputError(f"{url} answered {error.code} {error.reason}. Try again later.") from None
    except InputError:
        raise
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", None) or error
        raise InputError(f"Could not download {url}: {cause}. Check the connection and try again.") from None
    return True


def _save(reply: http.client.HTTPResponse, url: str, target: Path) -> None:
    promised, size = reply.length, 0
    with target.open("wb") as file, progress.step(f"Downloading {target.name}", promised) as advance:
        while block := reply.read(1 << 16):
            size += len(block)
            if max(size, promised or 0) > DEFAULT_LIMITS.file_mb * MEGABYTE:
                raise InputError(
                    f"{url} is over {DEFAULT_LIMITS.file_mb:,} MB, which no public conversation is."
                )
            file.write(block)
            advance(len(block))
    if promised is not None and size < promised:
        raise InputError(f"The download of {url} stopped at {size:,} of {promised:,} bytes. Try again.")
