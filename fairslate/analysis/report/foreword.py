"""The organiser's own words at the top of a report."""

from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

from fairslate.scenarios.readers.encoding import decode
from fairslate.scenarios.readers.sources import InputFile


def foreword_html(path: str | Path | None) -> Markup:
    """HTML in the file stays text, nothing is fetched, and its headings rank below the report's own."""
    if path is None:
        return Markup()
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(decode(InputFile(Path(path)).read(), str(path))[0])
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = "h3"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
