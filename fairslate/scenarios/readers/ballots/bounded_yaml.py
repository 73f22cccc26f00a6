"""YAML as lists, dictionaries and strings, built event by event so that limits stop a file at once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import yaml

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.limits import Limits

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class Items(list):
    """A YAML list, or a set written ``{1, 3}``, with the line on which it starts."""

    line = 0


def read_yaml(text: str, name: str, limits: Limits) -> Any:
    """The file's one document. Scalars stay strings, null is None, and tags are not run."""
    try:
        events = yaml.parse(text, Loader=_LOADER)
        documents = [
            _Builder(events, name, limits).value(next(events), 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}" if mark else name
        cause = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
        if "nesting depth" in str(cause):  # The parser looks ahead, and may meet its own limit before ours.
            limits.check("yaml_depth", limits.yaml_depth + 1, place, "or more levels of nesting")
        raise InputError(f"{place} is not valid YAML: {cause}. The file may be cut short.") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to read.") from None
    documents = [document for document in documents if document is not None]
    if len(documents) != 1:
        raise InputError(f"{name} holds {len(documents)} YAML documents. It must hold one.")
    return documents[0]


class _Builder:
    def __init__(self, events: Iterator[Any], name: str, limits: Limits) -> None:
        self.events, self.name, self.limits = events, name, limits
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0
        self.repeated = 0

    def value(self, event: Any, depth: int) -> Any:
        before = self.values
        self.values += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            if len(event.value) > self.limits.text_length:
                self.limits.check("text_length", len(event.value), self._where(event), "characters")
            value = None if event.value in _NULLS else event.value
        elif isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        else:
            if depth >= self.limits.yaml_depth:
                self.limits.check("yaml_depth", depth + 1, self._where(event), "levels of nesting")
            value = self._collection(event, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise InputError(
                f"{self._where(event)}: the alias *{event.anchor} names nothing that came before it."
            )
        value, size = self.anchors[event.anchor]
        self.values += size
        self.repeated += size
        self.limits.check("yaml_aliases", self.repeated, self._where(event), "values repeated by aliases")
        return value

    def _collection(self, start: Any, depth: int) -> Any:
        items = Items()
        items.line = start.start_mark.line + 1
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            items.append(self.value(event, depth))
        if isinstance(start, yaml.SequenceStartEvent):
            return items
        keys, values = items[::2], items[1::2]
        if depth > 1 and all(value is None for value in values):
            items[:] = keys
            return items
        if not all(isinstance(key, str) for key in keys) or len(set(keys)) < len(keys):
            raise InputError(
                f"{self._where(start)}: this mapping has a key twice, or one that is not a name."
            )
        return dict(zip(keys, values, strict=True))

    def _where(self, event: Any) -> str:
        return f"{self.name}, line {event.start_mark.line + 1}"
