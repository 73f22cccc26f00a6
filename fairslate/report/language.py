"""A page's words, numbers and dates in the reader's language.

The English sentences stand in the templates, and `languages/` has a gettext catalogue for each translation.
"""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from markupsafe import Markup, escape

from fairslate.core.errors import InputError

if TYPE_CHECKING:
    from babel import Locale
    from babel.messages import Catalog

FOLDER = Path(__file__).with_name("languages")
LANGUAGES = ("en", "de", "es", "fr", "ja", "nl", "pt", "zh-Hans", "zh-Hant")
PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Sentence(str):
    """An English sentence that remembers its parts, so that a page can say it in another language.

    >>> Sentence("Too few people: {count}.", count=1200)
    'Too few people: 1,200.'
    """

    template: str
    values: Mapping[str, object]

    def __new__(cls, template: str, **values: object) -> Self:
        shown = {name: f"{each:,}" if isinstance(each, int) else each for name, each in values.items()}
        sentence = super().__new__(cls, fill_in(template, shown))
        sentence.template, sentence.values = template, values
        return sentence


def fill_in(template: str, values: Mapping[str, object]) -> str:
    """The text with each `{name}` replaced by its value. Unlike `format`, it looks up nothing else."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)


@dataclass(frozen=True, eq=False)
class Language:
    """`messages` gives the translation of each English sentence, with a form for each plural.

    A sentence with no translation stays in English. `by_model` is true if a model wrote any of them.
    """

    code: str = "en"
    messages: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    plural_rule: str = "(n != 1)"
    by_model: bool = False

    @property
    def direction(self) -> str:
        return _locale_of(self.code).text_direction

    def translate(self, english: str) -> str:
        return self.messages.get(english, (english,))[0]

    def gettext(self, english: str, /, **values: object) -> Markup:
        """A sentence as HTML. Whole numbers among the values are written as this language writes them."""
        if isinstance(english, Sentence):
            return self._fill(self.translate(english.template), english.values)
        return self._fill(self.translate(english), values)

    def ngettext(self, singular: str, plural: str, count: int) -> Markup:
        """The form that suits a number, which takes the place of `{count}`."""
        text = singular if count == 1 else plural
        if forms := self.messages.get(singular):
            text = forms[min(_plural_form(self.plural_rule)(count), len(forms) - 1)]
        return self._fill(text, {"count": int(count)})

    def _fill(self, text: str, values: Mapping[str, object]) -> Markup:
        shown = {name: escape(self.number(v) if isinstance(v, int) else v) for name, v in values.items()}
        return Markup(fill_in(str(escape(text)), shown))

    def number(self, value: float, decimals: int = 0) -> str:
        return _format(round(float(value), decimals), self.code, as_percent=False)

    def percent(self, share: float) -> str:
        """A whole percentage, which is 0% or 100% only when it is exactly so."""
        sign = "<" if 0 < share <= 0.005 else ">" if 0.995 <= share < 1 else ""
        points = {"<": 1, ">": 99}.get(sign, round(float(share) * 100))
        return sign + _format(points / 100, self.code, as_percent=True)


ENGLISH = Language()


def open_language(name: str | Path) -> Language:
    """The language of a code such as `de` or `zh-TW`, or of the user's own `.po` file.

    A user's file goes on top of the catalogue of its language, so it may hold only the corrections.
    """
    if str(name).lower().endswith(".po"):
        own = _read_catalogue(Path(name))
        code = str(own.locale_identifier).replace("_", "-")
        known = find_language(code) or ENGLISH
        messages = _messages_in(own, Path(name))
        by_model = any(messages.get(key, forms) == forms for key, forms in known.messages.items())
        return Language(code, {**known.messages, **messages}, own.plural_expr, by_model)
    if (language := find_language(str(name))) is None:
        raise InputError(
            f"[[--language]] takes one of {', '.join(LANGUAGES)} or a .po file of your own, not "
            f"{str(name)!r}."
        )
    return language


@cache
def find_language(code: str) -> Language | None:
    """The bundled language of a code, whatever its case or region. None if there is none."""
    first, *rest = code.strip().lower().replace("_", "-").split("-")
    if first == "zh":
        first = "zh-Hant" if "hans" not in rest and {"hant", "tw", "hk", "mo"} & set(rest) else "zh-Hans"
    if first == "en" or first not in LANGUAGES:
        return ENGLISH if first == "en" else None
    catalogue = _read_catalogue(path := FOLDER / f"{first}.po")
    return Language(first, _messages_in(catalogue, path), catalogue.plural_expr, by_model=True)


def _read_catalogue(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        catalogue = read_po(io.StringIO(path.read_text(encoding="utf-8-sig")), abort_invalid=True)
        _plural_form(catalogue.plural_expr)
    except (OSError, ValueError, PoFileError) as error:
        raise InputError(f"{path} cannot be read as a .po file in UTF-8: {error}") from None
    if catalogue.locale is None:
        raise InputError(f'{path} must name its language in its header, as in "Language: it\\n".')
    return catalogue


def _messages_in(catalogue: "Catalog", path: Path) -> dict[str, tuple[str, ...]]:
    messages = {}
    for message in catalogue:
        english = message.id if isinstance(message.id, str) else message.id[0]
        forms = (
            (message.string,)
            if isinstance(message.string, str)
            else tuple(filter(None, message.string or ()))
        )
        if extra := set(PLACEHOLDER.findall(" ".join(forms))) - set(PLACEHOLDER.findall(english)):
            raise InputError(f"In {path}, the translation of {english!r} cannot use {{{min(extra)}}}.")
        if english and forms and all(forms) and not message.fuzzy:
            messages[english] = forms
    return messages


@cache
def _plural_form(rule: str) -> Any:
    from gettext import c2py

    return c2py(rule)


@cache
def _locale_of(code: str) -> "Locale":
    from babel import Locale

    return Locale.parse(code, sep="-")


@lru_cache(maxsize=4096)
def _format(value: float, code: str, as_percent: bool) -> str:
    from babel.numbers import format_decimal, format_percent

    return (format_percent if as_percent else format_decimal)(value, locale=_locale_of(code))
