"""The organiser's own words at the top of a report."""

from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile


def foreword_html(path: str | Path | None) -> Markup:
    """HTML stays text, a picture becomes a link, and headings rank below the report's own."""
    if path is None:
        return Markup()
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.add_render_rule("image", lambda _, tokens, place, *__: _link_to(tokens[place]))
    tokens = parser.parse(decode(InputFile(Path(path)).read(), str(path))[0])
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = "h3"
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _link_to(picture: Token) -> str:
    address = picture.attrs["src"]
    return str(Markup('<a href="{}">{}</a>').format(address, picture.content or address))


def first_paragraph(markdown: str) -> str:
    """The opening words of a description, without Markdown's marks. What follows is mostly instructions."""
    for opening, block in pairwise(MarkdownIt("commonmark").parse(markdown)):
        pieces = (
            token.content if token.type in ("text", "code_inline") else " " * token.type.endswith("break")
            for token in block.children or ()
        )
        if opening.type == "paragraph_open" and (words := "".join(pieces).split()):
            return " ".join(words)
    return ""
