"""Hand a scenario's approvals to other social-choice tools."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fairslate.agents.procedure import check_seats
from fairslate.api.select import check_scenario
from fairslate.core import bits, progress
from fairslate.core.arrays import Bits
from fairslate.core.errors import InputError
from fairslate.core.files import write_without_loss
from fairslate.core.pool import blocks
from fairslate.core.scenario import Scenario
from fairslate.core.votes import AGREE
from fairslate.oracles.proxies import ProxyContext
from fairslate.oracles.proxies.forecast import pool_by
from fairslate.scenarios.ballot_files import abc_text, cat_text, election_of, profile_of

# abcvoting refuses weighted profiles in some rules and checks, so weights wait until they are needed.
_MOST_UNWEIGHTED = 100_000
_COPIES = 100
CUT = (
    "The likeliest supporters of each approve it, which makes like-minded groups look tighter than they are."
)
DRAWN = "Each was drawn by its chance, so another seed gives other ballots."


@dataclass(frozen=True)
class Exported:
    """What a file holds. `predicted` of its `approvals` are the vote model's, and not real votes."""

    path: Path
    participants: int
    statements: int
    approvals: int
    predicted: int


def export(
    scenario: Scenario,
    path: str | Path,
    *,
    real_only: bool = False,
    k: int | None = None,
    draw: int | None = None,
) -> Exported:
    """Write approvals as abcvoting's `.abc.yaml` or PrefLib's `.cat`, by the suffix.

    A ballot has no room for chances. So those likeliest to agree with a statement approve it, until it has
    its expected support. With a seed in `draw`, each unseen vote is drawn by its chance instead. With
    `real_only`, it does not approve. The file says which was done.

    Voters are anonymous. Statements' ids and texts go in comments, which `load` reads back. `k` is stored as
    abcvoting's `committeesize`. Survey weights become the voters' weights. A `.cat` file has only whole
    counts, so there a person of average weight is 100 voters, unless all the weights are whole numbers.
    """
    path = Path(path)
    as_cat = path.suffix.lower() == ".cat"
    if not (as_cat or path.name.lower().endswith(".abc.yaml")):
        raise InputError(f"{path} must end in .abc.yaml (abcvoting) or .cat (PrefLib).")
    approvals, real = _approvals(scenario, real_only, draw)
    if k is not None:
        check_seats(k, scenario.n)
    total = bits.size_of(approvals)
    predicted, how = total - real, CUT if draw is None else DRAWN
    note = (
        f"{predicted:,} of the {total:,} approvals were predicted for unseen statements. {how}"
        if predicted
        else ""
    )
    with progress.step(f"Writing {path.name}"):
        if as_cat:
            counted = scenario
            if scenario.weights is not None and (scenario.weights % 1).any():
                counted = replace(
                    scenario,
                    weights=np.maximum(1, np.rint(_COPIES * scenario.weights / scenario.weights.mean())),
                )
                note = f"{note} A person of average survey weight counts as {_COPIES} voters.".strip()
            text = cat_text(election_of(counted, approvals), scenario.source.title, note, path.name)
        else:
            election = election_of(scenario, approvals, in_order=True, weighted=scenario.n > _MOST_UNWEIGHTED)
            text = abc_text(election, scenario.source.title, note, k)
        write_without_loss(path, text)
    return Exported(path, scenario.n, scenario.m, total, predicted)


def to_abcvoting(scenario: Scenario, *, real_only: bool = False, draw: int | None = None) -> Any:
    """An abcvoting `Profile` of the approvals that `export` writes. `fairslate.load` takes one back.

    Candidate j is `scenario.statements[j]` and voter i is `scenario.participants[i]`. Above 100,000
    people, neighbours with the same ballot become one weighted voter.
    """
    approvals, _ = _approvals(scenario, real_only, draw)
    return profile_of(election_of(scenario, approvals, in_order=True, weighted=scenario.n > _MOST_UNWEIGHTED))


def _approvals(scenario: Scenario, real_only: bool, draw: int | None) -> tuple[Bits, int]:
    """The approvers of each statement, and how many of the approvals are real."""
    check_scenario(scenario)
    if real_only and draw is not None:
        raise InputError("[[--real-only]] predicts nothing, so there is nothing for [[--draw]]. Drop one.")
    if scenario.ballots is not None:
        return scenario.ballots, bits.size_of(scenario.ballots)
    votes = scenario.real_votes
    if votes is None:
        raise InputError("This input has only texts, so it has no approvals to export.")
    agreed = votes.where(votes.value == AGREE)
    if real_only:
        return np.stack([bits.bits_of(agreed.on(j)[0], scenario.n) for j in range(scenario.m)]), len(agreed)
    pool = pool_by(None, ProxyContext(scenario))
    if draw is None:
        return pool.approvals, len(agreed)
    rng = np.random.default_rng(draw)
    drawn = (rng.random((len(block), pool.n)) < pool.chances(block) for block in blocks(pool.m, pool.n))
    return np.vstack(list(map(bits.pack, drawn))), len(agreed)
