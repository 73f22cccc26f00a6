"""The worlds by name."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import ValidationError, validate_call

from fairslate.core.errors import InputError
from fairslate.core.names import choose, unknown
from fairslate.scenarios.synthetic.world import World

_HERE = "fairslate.scenarios.synthetic"
WORLDS = {
    "boxes": f"{_HERE}.spatial:boxes",
    "intervals": f"{_HERE}.spatial:intervals",
    "parties": f"{_HERE}.tables:parties",
    "random": f"{_HERE}.tables:random_universe",
    "threshold": f"{_HERE}.tables:threshold",
    "blocks": f"{_HERE}.decoys:blocks",
    "trees": f"{_HERE}.decoys:trees",
    "logic": f"{_HERE}.logic:logic",
    "proposition-7": f"{_HERE}.overshadowing:proposition_7",
    "theorem-3": f"{_HERE}.overshadowing:theorem_3",
    "theorem-5": f"{_HERE}.overshadowing:theorem_5",
}
WorldMaker = str | Callable[..., World]


def make_world(world: WorldMaker, /, **options: Any) -> Any:
    """A world by name, or from one's own function. Every built-in world takes `n` and `seed`.

    A name may carry options, as on the command line.

    >>> make_world("parties:shares=80/20:statements=4", n=100)
    <World 'parties': 100 people, 8 statements>
    """
    if not isinstance(world, str):
        made = world(**options)
        if not isinstance(made, World):
            raise InputError(
                f"A world needs n, approval() and generate(), which {type(made).__name__} lacks."
            )
        return made
    name, *pairs = world.split(":")
    maker = choose("world", name, WORLDS)
    for pair in pairs:
        option, _, value = pair.partition("=")
        options[option] = value.split("/") if option == "shares" else value
    for option in options:
        if option not in options_of(name):
            raise unknown(f"{name} option", option, options_of(name))
    try:
        return _check_maker(maker)(**options)
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].replace("Input should", "it should")
        raise InputError(f"In {name}, {first['loc'][0]} cannot be {first['input']!r}: {reason}.") from error


def options_of(world: WorldMaker) -> list[str]:
    maker = choose("world", world.partition(":")[0], WORLDS) if isinstance(world, str) else world
    return list(inspect.signature(maker).parameters)


@cache
def _check_maker(maker: Callable[..., World]) -> Callable[..., World]:
    return validate_call(maker)
