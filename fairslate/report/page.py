"""Fill a template from `templates/`, with every value escaped."""

from functools import lru_cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from fairslate.core.text import counted, printable
from fairslate.report.language import ENGLISH, Language

percent = ENGLISH.percent


@lru_cache(maxsize=32)
def _environment(package: str, language: Language) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=language.percent, counted=counted, number=language.number)
    environment.globals.update(_=language.gettext, ngettext=language.ngettext, page_language=language)
    return environment


def render(package: str, template: str, language: Language = ENGLISH, /, **values: Any) -> str:
    """The page `package/templates/template`, filled with the values.

    Templates extend `base.html`, and import `said` and `figure` from `parts.html`. They translate their
    sentences with `_` and `ngettext`.
    """
    return printable(_environment(package, language).get_template(template).render(**values))
