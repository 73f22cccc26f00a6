"""Fill a template from `templates/`, with every value escaped."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from fairslate.core.text import counted, printable


def percent(share: float) -> str:
    """A share as a whole percentage that says 0% or 100% only when it is exactly so."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, counted=counted, number=lambda value: f"{value:,.0f}")
    return environment


def render(package: str, template: str, /, **values: Any) -> str:
    """The page `package/templates/template`, filled with the values.

    Templates extend `base.html`, and import `said` and `figure` from `parts.html`.
    """
    return printable(_environment(package).get_template(template).render(**values))
