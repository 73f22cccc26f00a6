"""abcvoting's ``Profile`` objects, which are read without importing abcvoting."""

from dataclasses import replace
from typing import Any

from fairslate.core.statement import Statement
from fairslate.scenarios.readers.ballots.election import Election, ballot_weight
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.reading import Log, RawInput


def read_profile(profile: Any, options: ReadOptions) -> RawInput:
    """Ids are abcvoting's candidate numbers, so committees carry over. Names become the texts."""
    names = [str(name) for name in profile.cand_names]
    candidates = [Statement(str(j), "" if name == str(j) else name) for j, name in enumerate(names)]
    ballots = [sorted(voter.approved) for voter in profile]
    weights = [ballot_weight(float(v.weight), "The profile", i) for i, v in enumerate(profile)]
    scenario = Election(candidates, ballots, weights).scenario("The profile", options.limits)
    return RawInput(replace(scenario, source=Log({"format": "abcvoting profile"}).source("")))
