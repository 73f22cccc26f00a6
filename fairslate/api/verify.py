"""`fairslate.verify`: hold a run's slate against fresh, real votes."""

from pathlib import Path
from typing import Any

from fairslate.analysis.verification.ballot import read_ballot
from fairslate.analysis.verification.returns import locate_columns, read_returns
from fairslate.analysis.verification.verdict import Verification, verify_returns
from fairslate.api.load import load
from fairslate.core.scenario import Scenario


def verify(run: str | Path, votes: Any, **reading: Any) -> Verification:
    """Try to falsify JR on real votes alone, among the people who voted on the whole slate.

    Args:
        run: the folder that `fairslate run` or `result.save` wrote.
        votes: a Scenario, or anything that `fairslate.load` reads, to which the other keywords go.
            Statements are named by id or by text. Those that the run did not know are write-ins.
    """
    ballot = read_ballot(run)
    if not isinstance(votes, Scenario):
        source, keywords = locate_columns(votes, ballot, reading)
        votes = load(source, **keywords)
    return verify_returns(ballot, read_returns(votes, ballot))
