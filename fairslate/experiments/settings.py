"""A study's settings: a frozen dataclass whose fields a user overrides by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import Field, TypeAdapter, ValidationError

from fairslate.core.errors import InputError
from fairslate.core.names import unknown

Count = Annotated[int, Field(ge=1)]
Counts = Annotated[tuple[Count, ...], Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Shares = Annotated[tuple[Share, ...], Field(min_length=1)]
Chance = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class Setting:
    """One setting as `--settings` lists it."""

    name: str
    value: Any
    meaning: str


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """
    >>> assignments(["k=2,3", "delta = 0.1"])
    {'k': '2,3', 'delta': '0.1'}
    """
    pairs = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise InputError(f"[[--set]] takes NAME=VALUE, as in [[--set k=2,3,5]]; got {text!r}.")
        pairs[name.strip()] = value.strip()
    return pairs


def settings_from(kind: type, overrides: Mapping[str, Any]) -> Any:
    """The defaults with the overrides in place, checked against the fields' types and limits."""
    hints = get_type_hints(kind)
    names = [field.name for field in fields(kind)]
    values = {}
    for spelled, value in overrides.items():
        name = spelled.replace("-", "_")
        if name not in names:
            raise unknown("setting", spelled, names)
        values[name] = _several(value) if get_origin(hints[name]) is tuple else value
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if not first["loc"]:
            raise InputError(reason) from error
        raise InputError(f"The setting {first['loc'][0]} cannot be {first['input']!r}: {reason}.") from error


def _several(value: Any) -> tuple[Any, ...]:
    if isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    return tuple(dict.fromkeys(value)) if isinstance(value, Iterable) else (value,)


def describe_settings(settings: Any) -> list[Setting]:
    """Each setting with its meaning, which is the string in its `Annotated[...]` type."""
    hints = get_type_hints(type(settings), include_extras=True)
    return [
        Setting(
            field.name,
            getattr(settings, field.name),
            next((note for note in get_args(hints[field.name])[1:] if isinstance(note, str)), ""),
        )
        for field in fields(settings)
    ]
