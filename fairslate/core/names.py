"""Tables of names, whose entries are imported only when they are chosen."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from importlib import import_module
from typing import Any

from fairslate.core.errors import InputError


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known name, if one is near."""
    return "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, list(known), n=1))


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = list(known)
    listed = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
    return InputError(f"Unknown {kind} {name!r}.{nearest(name, names)} Choose from: {listed}.")


def import_object(path: str) -> Any:
    """The object at `package.module:name`."""
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)


def choose(kind: str, choice: Any, table: Mapping[str, str]) -> Any:
    """The table's entry for a name. Anything but a name is the user's own object, returned as it is."""
    if not isinstance(choice, str):
        return choice
    if choice not in table:
        raise unknown(kind, choice, table)
    return import_object(table[choice])


def lazy_exports(package: str, modules: Mapping[str, str]) -> Callable[[str], Any]:
    """A package's `__getattr__`, which imports each name from its module of fairslate when asked."""

    def export(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return import_object(f"fairslate.{modules[name]}:{name}")

    return export
