"""Read an input into a scenario."""

from dataclasses import fields
from inspect import Parameter, Signature
from typing import Any

from fairslate.core.options import build_options, keywords_of, refuse_unknown
from fairslate.core.scenario import Scenario
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import ReadOptions


def load(source: Any, **options: Any) -> Scenario:
    """Read a Polis export, a table, a ballot file, a pandas DataFrame or an abcvoting profile.

    Everything is detected; `scenario.source` lists each guess and what was left out. The keywords overrule
    the guesses. Where a flag can be repeated, the keyword takes a list. `format` may be your own function
    from a path to a `Scenario`, `scale` a pair, and `limits` a mapping.

    Raises InputError if the input is missing, damaged, ambiguous or past a limit.
    """
    refuse_unknown(options, keywords_of(ReadOptions))
    return read_scenario(source, build_options(ReadOptions, options))


# So that `help` and notebooks show the keywords.
load.__doc__ = f"{load.__doc__}\n" + "".join(
    f"    {f.name}: {f.metadata['option'].help}\n" for f in fields(ReadOptions)
)
load.__signature__ = Signature(  # type: ignore[attr-defined]
    [Parameter("source", Parameter.POSITIONAL_OR_KEYWORD)]
    + [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in keywords_of(ReadOptions)]
)
