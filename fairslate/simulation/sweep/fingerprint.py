"""A digest of a function or a setting that is the same in every Python process."""

from __future__ import annotations

import dis
import hashlib
import types
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

import joblib
import numpy as np

_PLAIN = (str, bytes, int, float, complex, type(None), PurePath, np.generic, range)


def fingerprint(value: Any) -> str:
    """Changes when the value does, or the user's code behind it.

    Pickling names a function without reading it, so an edited function would be handed the old
    one's rows. Here a function counts with its code, its defaults, what it closes over, and the
    globals that it names in its own module.
    """
    digest = hashlib.sha256()
    for part in _parts(value, {}):
        digest.update(part.encode("utf-8", "backslashreplace") + b"\0")
    return digest.hexdigest()[:32]


def _parts(value: Any, seen: dict[int, Any]) -> Iterator[str]:
    if isinstance(value, _PLAIN):
        yield repr(value)
    elif isinstance(value, types.ModuleType):
        yield value.__name__
    elif isinstance(value, set | frozenset):
        yield from sorted(fingerprint(item) for item in value)
    elif id(value) in seen:
        yield "again"
    else:
        seen[id(value)] = value
        yield type(value).__qualname__
        contents = _contents(value)
        if contents is None:
            yield _hash_object(value)
        for item in contents or ():
            yield from _parts(item, seen)
        del seen[id(value)]


def _contents(value: Any) -> list[Any] | None:
    if isinstance(value, list | tuple):
        return [len(value), *value]
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, types.FunctionType):
        return _function(value)
    if isinstance(value, type):
        methods = [item for item in vars(value).values() if isinstance(item, types.FunctionType)]
        return [value.__qualname__, *([] if _is_ours(value) else [m.__code__ for m in methods])]
    if is_dataclass(value):
        return [type(value), *(getattr(value, field.name) for field in fields(value) if field.compare)]
    if type(value).__module__ == "__main__" and hasattr(value, "__dict__"):
        return [type(value), vars(value)]
    return None


def _function(function: types.FunctionType) -> list[Any]:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    own = [function.__qualname__, function.__code__, function.__defaults__, function.__kwdefaults__, closure]
    if _is_ours(function):
        return own
    named = [function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__]
    local = [
        item
        for item in named
        if not callable(item) or getattr(item, "__module__", None) in (function.__module__, "functools")
    ]
    return own + local


def _names(code: types.CodeType) -> list[str]:
    inner = [name for const in code.co_consts if isinstance(const, types.CodeType) for name in _names(const)]
    return [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"] + inner


def _is_ours(value: Any) -> bool:
    """The package's own code is fingerprinted once, as a whole."""
    return str(value.__module__).partition(".")[0] == "fairslate"


def _hash_object(value: Any) -> str:
    try:
        return str(joblib.hash(value))
    except Exception:
        # Nothing shows that it is the same next time, so its cells are run again.
        return uuid.uuid4().hex
