"""abcvoting's ``Profile`` objects, in and out. abcvoting itself is needed only to make one."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from fairslate.core.errors import InputError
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


def profile_of(election: Election) -> Any:
    """Candidate j is the election's j-th statement, named by its text or else its id."""
    try:
        from abcvoting.preferences import Profile, Voter
    except ImportError:
        raise InputError("Making a profile needs abcvoting. Install it with: pip install abcvoting") from None
    names = [candidate.text or candidate.id for candidate in election.candidates]
    profile = Profile(len(names), cand_names=names)
    profile.add_voters([Voter(b, weight=w) for b, w in zip(election.ballots, election.weights, strict=True)])
    return profile
