"""Read scenario files, and change their settings by dotted key."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.encoding import decode
from fairslate.simulation.consultation.design import FORMAT, Design, PopulationDesign, as_tables
from fairslate.simulation.consultation.design_errors import check_design, suggestion

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the examples inside the package; a checkout has them beside it.
_EXAMPLE_FOLDERS = (_PACKAGE / "scenarios" / "bundled" / "examples", _PACKAGE.parent / "examples")
_MAX_BYTES = 1_000_000
_PATH_KEYS = ("population.source", "network.edges")


def examples() -> dict[str, Path]:
    """The scenario files that come with fairslate, by name."""
    found = (sorted(folder.glob("*.toml")) for folder in _EXAMPLE_FOLDERS)
    return {path.stem: path for path in next((paths for paths in found if paths), [])}


def load_design(
    source: Design | Mapping[str, Any] | str | Path, settings: Mapping[str, Any] | None = None
) -> Design:
    """A checked design from a TOML file, an example's name or nested dictionaries, with `settings` applied.

    >>> load_design({"rounds": 3}, {"moderator.k": 4}).moderator.k
    4
    """
    if isinstance(source, Design | Mapping):
        tables, where = as_tables(source), "The scenario"
    else:
        path = _locate(source)
        tables, where = _read(path), str(path)
    if not isinstance(tables.setdefault("sweep", {}), dict):
        raise InputError(f"{where}: `sweep` should be a table, with a list of values for each setting.")
    tables["sweep"] = _flatten(tables["sweep"])
    for key, value in (settings or {}).items():
        if key.startswith("sweep."):
            tables["sweep"][key.removeprefix("sweep.")] = _as_list(value)
            continue
        _put(tables, key, value)
        if key == "sweep" and isinstance(value, Mapping):
            tables["sweep"] = _flatten(value)
        elif isinstance(tables["sweep"], dict):
            tables["sweep"].pop(key, None)
    design = _checked_whole(tables, where)
    for key, values in design.sweep.items():
        if key.split(".")[0] in ("sweep", "repeats", "format", "report"):
            raise InputError(f"{where}: `{key}` describes the whole study, so it cannot be swept.")
        if any(
            value is other or _same(value, other) for i, value in enumerate(values) for other in values[:i]
        ):
            raise InputError(f"{where}: the sweep lists a value of `{key}` twice. List each once.")
    for setting in grid(design):
        apply_settings(design, setting, f"{where}, in [sweep]")
    return design


def _checked_whole(tables: dict[str, Any], where: str) -> Design:
    """The tables as a design. A setting that it cannot do without may be given in the sweep alone."""
    try:
        design = check_design(tables, where)
    except InputError:
        for key, values in tables["sweep"].items() if isinstance(tables["sweep"], dict) else ():
            if isinstance(values, list) and values:
                _put(tables, key, values[0])
        design = check_design(tables, where)
    given = {*tables.get("population", ()), *(key.removeprefix("population.") for key in design.sweep)}
    for key, kind in (("source", '`kind = "twin"` or `kind = "respondents"`'), ("world", '`kind = "world"`')):
        if key in given and "kind" not in given:
            raise InputError(f"{where}: `population.{key}` is set, so add {kind} beside it.")
    return design


def apply_settings(design: Design, settings: Mapping[str, Any], where: str = "The scenario") -> Design:
    """The design for one run: these dotted settings applied, and no sweep."""
    tables = as_tables(design) | {"sweep": {}}
    for key, value in settings.items():
        _put(tables, key, value)
    return check_design(tables, where)


def grid(design: Design) -> list[dict[str, Any]]:
    """Every combination of the swept settings, the last one changing fastest."""
    combinations: list[dict[str, Any]] = [{}]
    for key, values in design.sweep.items():
        if len(combinations) * len(values) > 10_000:
            raise InputError("The sweep has over 10,000 combinations. Sweep fewer settings at a time.")
        combinations = [known | {key: value} for known in combinations for value in values]
    return combinations


def parse_setting(text: str) -> tuple[str, Any]:
    """Read `key=value` from a command line. The value is TOML; a bare word is text."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f"[[--set]] takes KEY=VALUE, such as moderator.k=4, not {text!r}.")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def _same(first: Any, second: Any) -> bool:
    return isinstance(first, str | int | float) and isinstance(second, str | int | float) and first == second


def _locate(source: str | Path) -> Path:
    path, known = Path(source), examples()
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return path
    name = str(source).removesuffix(".toml")
    if name in known:
        return known[name]
    raise InputError(f"{source} is neither a scenario file nor an example. {suggestion(path.stem, known)}")


def source_text(source: str | Path) -> str:
    """The text of a scenario file or an example."""
    path = _locate(source)
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is over 1 MB, too large for a scenario file. Is it the right file?")
        return decode(path.read_bytes(), str(path))[0]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def _read(path: Path) -> dict[str, Any]:
    try:
        tables = tomllib.loads(source_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    number = tables.get("format")
    if number is None:
        raise InputError(f"{path} does not say its format. Put `format = {FORMAT}` on its first line.")
    if isinstance(number, int) and number > FORMAT:
        raise InputError(f"{path} has format {number}, and this fairslate reads {FORMAT}. Upgrade fairslate.")
    _anchor_paths(tables, path.resolve().parent)
    return tables


def _anchor_paths(tables: dict[str, Any], folder: Path) -> None:
    """Paths in a file are relative to that file, wherever the command is run."""

    def anchored(value: Any) -> Any:
        return str(folder / Path(value).expanduser()) if isinstance(value, str) and value != "demo" else value

    if isinstance(tables.get("sweep"), dict):
        tables["sweep"] = _flatten(tables["sweep"])
    for key in _PATH_KEYS:
        table, name = key.split(".")
        if isinstance(tables.get(table), dict) and name in tables[table]:
            tables[table][name] = anchored(tables[table][name])
        if isinstance(tables.get("sweep"), dict) and isinstance(tables["sweep"].get(key), list):
            tables["sweep"][key] = [anchored(value) for value in tables["sweep"][key]]


def _flatten(tables: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML nests `moderator.k = [3, 5]` unless the key is quoted. Both spellings mean the same."""
    flat: dict[str, Any] = {}
    for key, value in tables.items():
        if isinstance(value, Mapping):
            flat |= _flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = _as_list(value)
    return flat


def _as_list(values: Any) -> Any:
    if hasattr(values, "tolist"):
        return values.tolist()
    return list(values) if isinstance(values, tuple | range) else values


def _put(tables: dict[str, Any], key: str, value: Any) -> None:
    *parents, name = key.split(".")
    for depth, parent in enumerate(parents):
        if parents[: depth + 1] == ["population", "camps"]:  # Changing one default camp keeps the others.
            tables.setdefault(parent, as_tables(PopulationDesign().camps))
        tables = tables.setdefault(parent, {})
        if not isinstance(tables, dict):
            raise InputError(f"`{key}` is not a setting: `{'.'.join(parents[: depth + 1])}` has no parts.")
    # Strict checking would refuse NumPy's numbers.
    tables[name] = value.tolist() if type(value).__module__ == "numpy" else as_tables(value)
