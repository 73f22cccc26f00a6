"""abcvoting's ``.abc.yaml``."""

from dataclasses import replace

import yaml

from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.scenarios.readers.ballots.annotations import annotated_notes, apply_annotations
from fairslate.scenarios.readers.ballots.election import Election, ballot_text, ballot_weight, whole_number
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import header_key, quote

_KEYS = ("profile", "num_cand", "voter_weights", "committeesize", "description", "compute")


def read_abc(file: InputFile, options: ReadOptions) -> RawInput:
    """The profile, with candidates and voters numbered from "0". Stored results are not read."""
    name = str(file)
    text, log = ballot_text(file, "abcvoting", options)
    fields = _fields(text, name)
    if not isinstance(fields.get("profile"), yaml.SequenceNode):
        raise InputError(f"{name} has no `profile`, the list of ballots, as in profile: [[0, 2], [1]].")
    listed = fields["profile"].value
    # An alias repeats a ballot at no cost to the file's size.
    options.limits.check_shape(len(listed), max((len(each.value) for each in listed), default=0), name)
    # A misspelt `voter_weights` would otherwise change the result without a word.
    for key in fields.keys() - set(_KEYS):
        log.note(f"The key {quote(key)} is not part of the format, and was ignored.")
    log.notes.sort()
    ballots = [_ballot(ballot, voter, name) for voter, ballot in enumerate(listed)]
    m = 1 + max((max(ballot, default=-1) for ballot in ballots), default=-1)
    if fields.get("num_cand") is not None:
        declared = whole_number(_text(fields["num_cand"]), name, "num_cand")
        if declared < m:
            raise InputError(
                f"{name}: a ballot names candidate {m - 1}, but num_cand is {declared}. They count from 0."
            )
        m = declared
    options.limits.check("statements", m, name, "candidates")
    candidates = apply_annotations([Statement(str(number)) for number in range(m)], text, name)
    scenario = Election(candidates, ballots, _weights(fields, name)).scenario(name, options.limits)
    if "committeesize" in fields:
        log.guess("committee size", _text(fields["committeesize"]))
    log.notes += annotated_notes(text)
    description = _text(fields["description"]) if "description" in fields else ""
    return RawInput(replace(scenario, source=log.source("", description)))


def _fields(text: str, name: str) -> dict[str, yaml.Node]:
    """The document's keys, each with its node, which knows its line. Tags are not run."""
    try:
        document = yaml.compose(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "unreadable"
        place = f"{name}, line {mark.line + 1}" if mark else name
        raise InputError(f"{place} is not valid YAML: {cause}. The file may be cut short.") from None
    pairs = document.value if isinstance(document, yaml.MappingNode) else []
    spelled = {header_key(key): key for key in _KEYS}
    fields = {spelled.get(header_key(_text(key)), _text(key)): value for key, value in pairs}
    if len(fields) < len(pairs):
        raise InputError(f"{name} has a key twice. Delete one of them.")
    return {key: value for key, value in fields.items() if not value.tag.endswith(":null")}


def _text(node: yaml.Node) -> str:
    return node.value if isinstance(node, yaml.ScalarNode) else "a list"


def _ballot(ballot: yaml.Node, voter: int, name: str) -> list[int]:
    """A list of candidates, or a set, as in {0, 2}."""
    if isinstance(ballot, yaml.ScalarNode):
        raise InputError(f"{name}: voter {voter}'s ballot is not a list. Write it as [0, 2], or [] for none.")
    where = f"{name}, line {ballot.start_mark.line + 1}"
    candidates = ballot.value if isinstance(ballot, yaml.SequenceNode) else [key for key, _ in ballot.value]
    return [whole_number(_text(each), where, f"a candidate of voter {voter}") for each in candidates]


def _weights(fields: dict[str, yaml.Node], name: str) -> list[float]:
    weights, voters = fields.get("voter_weights"), len(fields["profile"].value)
    if weights is None:
        return [1] * voters
    if not isinstance(weights, yaml.SequenceNode) or len(weights.value) != voters:
        raise InputError(
            f"{name}: voter_weights must be a list with one weight for each of the {voters:,} ballots."
        )
    where = f"{name}, line {weights.start_mark.line + 1}"
    return [ballot_weight(_text(each), where, i) for i, each in enumerate(weights.value)]
