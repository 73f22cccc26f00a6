"""How a record shows in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice

MOST_ROWS = 20


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first rows, with every text escaped."""

    def row(cells: Iterable[object], tag: str) -> str:
        # `tex2jax_ignore` below keeps prices such as $15 to $20 from being set as mathematics.
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align: start">{escape(str(c))}</{tag}>' for c in cells)
            + "</tr>"
        )

    shown = list(islice(rows, MOST_ROWS + 1))
    body = "".join(row(cells, "td") for cells in shown[:MOST_ROWS]) + row("…", "td") * (
        len(shown) > MOST_ROWS
    )
    return (
        f'<table class="tex2jax_ignore"><caption>{escape(caption)}</caption>{row(header, "th")}{body}</table>'
    )
