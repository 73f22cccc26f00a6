"""One look for every figure, and files that are the same on every run."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fairslate.core.files import staged_file

#: Okabe and Ito's colours, which stay apart for colour-blind readers, and then some of Tol's.
PALETTE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#5E3C99",
    "#56B4E9",
    "#882255",
    "#B88400",
    "#808020",
    "#555555",
)
GREY = "#8a8f98"
FORMATS = ("svg", "png", "pdf")

_SETTINGS: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 10,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",  # The browser draws the text, so every script shows.
    "svg.hashsalt": "fairslate",
}
_NO_DATES: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def literal(text: str) -> str:
    """People's text as a label, with dollar signs that matplotlib will not read as mathematics."""
    return " ".join(text.split()).replace("$", r"\$")


@contextmanager
def house_style() -> Iterator[None]:
    """Draw inside this block for the project's look. The user's own settings return afterwards."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def new_figure(width: float = 6.0, height: float = 3.8) -> Figure:
    """A figure that pyplot does not know of, so that it needs no screen and no closing."""
    return Figure(figsize=(width, height), layout="constrained")


def axes_or_new(ax: Axes | None, width: float = 6.0, height: float = 3.8) -> Axes:
    """The caller's axes, or those of a new figure."""
    if ax is not None:
        return ax
    with house_style():
        return new_figure(width, height).add_subplot()


def render_figure(figure: Figure, suffix: str, truetype: bool = True) -> bytes:
    buffer = io.BytesIO()
    with house_style(), matplotlib.rc_context({"pdf.fonttype": 42 if truetype else 3}):
        options: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if suffix == "png" else {}
        figure.savefig(buffer, format=suffix, metadata=_NO_DATES[suffix], **options)
    figure.set_layout_engine(None)  # Laying out is half the work, and once is enough.
    return buffer.getvalue()


def save_figure(
    figure: Figure, stem: Path, formats: Sequence[str] = FORMATS, *, truetype: bool = True
) -> str:
    """Write `stem.svg`, `stem.png` and `stem.pdf`, and return the SVG, ready to go inside a page.

    Publishers ask for `truetype` fonts in a PDF. Outlines look the same, and are written in half the time.
    """
    files = {suffix: render_figure(figure, suffix, truetype) for suffix in dict.fromkeys([*formats, "svg"])}
    for suffix in formats:
        with staged_file(f"{stem}.{suffix}") as scratch:
            scratch.write_bytes(files[suffix])
    return _for_page(files["svg"])


def _for_page(document: bytes) -> str:
    svg = document.decode()
    svg = svg[svg.index("<svg") :]
    # matplotlib's style rule for `*` would reach the whole page; the page's own style sheet has it.
    return re.sub(r"<style.*?</style>", "", svg, count=1, flags=re.DOTALL)
