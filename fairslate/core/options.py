"""An option group is a frozen dataclass of `option` fields. Its keywords, checks and flags follow from it."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, TypeVar

from fairslate.core.errors import InputError
from fairslate.core.names import unknown

Group = TypeVar("Group")


@dataclass(frozen=True)
class OptionRules:
    """A number must lie from `least` to `most`, and be whole if `least` is. A name must be among `choices`.

    The command line takes the field's type and name, unless `typed_as` or `flag` gives another.
    `off` is the help of a further flag, `--no-NAME`, which sets the field to False.
    """

    help: str
    metavar: str | None = None
    least: float | None = None
    most: float = math.inf
    choices: Collection[str] = ()
    typed_as: Any = None
    flag: str | None = None
    off: str | None = None


def option(default: Any, help: str, metavar: str | None = None, **rules: Any) -> Any:
    return field(default=default, metadata={"option": OptionRules(help, metavar, **rules)})


def flag_of(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def check_number(keyword: str, value: Any, least: float, most: float = math.inf) -> None:
    whole = isinstance(least, int)
    if value is not None and not (
        isinstance(value, Integral if whole else Real)
        and least <= float(value) <= most
        and math.isfinite(value)
    ):
        bounds = f"{least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(
            f"[[{flag_of(keyword)}]] must be {'a whole number, ' * whole}{bounds}, not {value!r}."
        )


def check_options(group: Any) -> None:
    """Hold each field to its `option`. Every group calls this as it is made."""
    for each in fields(group):
        rules, value = each.metadata.get("option"), getattr(group, each.name)
        if rules and rules.least is not None:
            check_number(each.name, value, rules.least, rules.most)
        if rules and rules.choices and value is not None and value not in rules.choices:
            raise unknown(f"[[{flag_of(each.name)}]]", str(value), rules.choices)


def keywords_of(*kinds: Any) -> list[str]:
    return [each.name for kind in kinds for each in fields(kind)]


def refuse_unknown(keywords: Iterable[str], known: Collection[str]) -> None:
    for keyword in keywords:
        if keyword not in known:
            raise unknown("keyword", keyword, known)


def keywords_for(kind: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the keywords that are a group's, and not None."""
    return {name: keywords[name] for name in keywords_of(kind) if keywords.get(name) is not None}


def build_options(kind: type[Group], keywords: Mapping[str, Any]) -> Group:
    """A group, from those of the keywords that are its own."""
    return kind(**keywords_for(kind, keywords))
