"""`fairslate.verify`: hold a run's slate against fresh, real votes."""

import tempfile
import zipfile
from pathlib import Path
from typing import Any

from fairslate.analysis.verification.ballot import read_ballot
from fairslate.analysis.verification.returns import locate_columns, read_returns
from fairslate.analysis.verification.verdict import Verification, verify_returns
from fairslate.core.errors import InputError
from fairslate.core.options import build_options, keywords_of, refuse_unknown
from fairslate.core.scenario import Scenario
from fairslate.scenarios.readers.load import read_scenario
from fairslate.scenarios.readers.options import ReadOptions


def verify(run: str | Path, votes: Any = None, **reading: Any) -> Verification:
    """Try to falsify JR on real votes alone, among the people who voted on the whole slate.

    Args:
        run: the folder that `fairslate run` or `result.save` wrote, or the final-round.zip of a
            live consultation, which holds its own votes.
        votes: a Scenario, or anything that `fairslate.load` reads, to which the other keywords go.
            Statements are named by id or by text. Those that the run did not know are write-ins.
    """
    if votes is None:
        return _verify_archive(Path(run), reading)
    ballot = read_ballot(run)
    if not isinstance(votes, Scenario):
        refuse_unknown(reading, keywords_of(ReadOptions))
        source, keywords = locate_columns(votes, ballot, reading)
        # Early in a vote, every statement has too few votes to be a candidate. There is a verdict even so.
        votes = read_scenario(source, build_options(ReadOptions, keywords), needs_candidates=False)
    return verify_returns(ballot, read_returns(votes, ballot))


def _verify_archive(path: Path, reading: dict[str, Any]) -> Verification:
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                archive.extractall(folder, ["result.json", "ballot.json", "votes.csv"])
        except (OSError, KeyError, zipfile.BadZipFile):
            raise InputError(
                f"{path} is not the final-round.zip of a consultation. Give that, or a run's folder and then "
                "the file of votes."
            ) from None
        return verify(folder, Path(folder) / "votes.csv", **reading)
