"""Check a design, and say plainly what is wrong: which key, and the nearest valid one."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from pydantic import ValidationError

from fairslate.core.errors import InputError
from fairslate.simulation.consultation.design import Design, Section, UnknownChoice


def check_design(tables: dict[str, Any], where: str) -> Design:
    try:
        return Design.model_validate(tables)
    except ValidationError as error:
        problems = [_explain(problem) for problem in error.errors()]
        raise InputError(f"{where}: " + "\n".join(problems[:10])) from None


def _explain(problem: Mapping[str, Any]) -> str:
    place = [str(part) for part in problem["loc"]]
    key, given = ".".join(place), problem["input"]
    cause = problem.get("ctx", {}).get("error")
    if problem["type"] == "extra_forbidden":
        valid = list(_table_at(place[:-1]).model_fields)
        homes = [home for home in _all_keys(Design) if home.rpartition(".")[2] == place[-1]]
        if homes and not difflib.get_close_matches(place[-1], valid, cutoff=0.8):
            return f"`{key}` is not a setting. Did you mean `{homes[0]}`?"
        return f"`{key}` is not a setting. {suggestion(place[-1], valid)}"
    if problem["type"] == "missing":
        return f"`{key}` is missing."
    if isinstance(cause, UnknownChoice):
        return f"`{key}` cannot be {given!r}. {suggestion(given, cause.choices)}"
    if cause is not None:
        return f"in [{key}], {cause}." if key else f"{cause}."
    wanted = "should be a table" if problem["type"] in ("model_type", "dict_type") else problem["msg"]
    return f"`{key}` is {given!r:.60}, but {wanted.replace('Input ', '').replace('List ', '')}."


def _inner_table(annotation: Any) -> type[Section] | None:
    options = (annotation, *get_args(annotation))
    return next((kind for kind in options if type(kind) is type(Section) and issubclass(kind, Section)), None)


def _table_at(place: list[str]) -> type[Section]:
    """The class of the table at this place. Names chosen by the user, such as a camp's, are stepped over."""
    table: type[Section] = Design
    parts = iter(place)
    for part in parts:
        annotation = table.model_fields[part].annotation
        if str in get_args(annotation):
            next(parts, None)
        table = _inner_table(annotation) or table
    return table


def _all_keys(table: type[Section], prefix: str = "") -> list[str]:
    keys = []
    for name, field in table.model_fields.items():
        keys.append(prefix + name)
        inner = _inner_table(field.annotation)
        if inner and str not in get_args(field.annotation):
            keys += _all_keys(inner, f"{prefix}{name}.")
    return keys


def suggestion(name: object, choices: Iterable[str]) -> str:
    """The nearest valid name, if one is near, and then all of them."""
    valid = list(choices)
    nearest = difflib.get_close_matches(str(name), valid, n=1, cutoff=0.5)
    return (f"Did you mean `{nearest[0]}`? " if nearest else "") + f"Choose from: {', '.join(valid)}."
