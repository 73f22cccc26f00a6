"""The English sentences of the report and the live pages, as Babel finds them in the source."""

import tomllib
from pathlib import Path

from babel.messages.extract import extract_from_file

import fairslate
from fairslate.server.phrases import SETTINGS

SOURCE = Path(fairslate.__file__).parent


def english_sentences():
    """Each is a text, or the pair of a singular and a plural."""
    keywords, found = {"_": None, "Sentence": None, "ngettext": (1, 2)}, []
    templates = sorted(SOURCE.glob("pipeline/page/templates/slate/*.html"))
    modules = sorted(path for path in SOURCE.rglob("*.py") if "Sentence(" in path.read_text("utf-8"))
    for method, paths in (("jinja2.ext:babel_extract", templates), ("python", modules)):
        for path in paths:
            found += [
                each[1] for each in extract_from_file(method, path, keywords, options={"silent": "false"})
            ]
    phrases = tomllib.loads((SOURCE / "server" / "phrases.toml").read_text("utf-8"))
    return list(dict.fromkeys([*found, *(text for key, text in phrases.items() if key not in SETTINGS)]))
