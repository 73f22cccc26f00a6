import numpy as np
import pytest

from fairslate.agents.revision import (
    Objection,
    Outcome,
    Revision,
    decide_revisions,
    query_group,
    weakest_seats,
)
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate
from fairslate.core.statement import Statement

RNG = np.random.default_rng(0)


def decide(draft, revision, rival="0000000000", promises=("bjr", "jr")):
    """Ten people's levels, as digits. The first five hold the draft's seat, and the rest are content."""
    levels = np.array([list(map(int, row)) for row in (draft, "0000022222", revision, rival)]).T
    statements = [Statement(name) for name in ("draft", "other", "revision", "rival")]
    pool = Pool.from_levels(list("0123456789"), statements, levels)
    slate = Slate(2, tuple(statements[:2]), np.repeat([0, 1], 5))
    weakest = weakest_seats(slate, pool, RNG)[0]
    attempt = Revision(weakest.seat, weakest.members, weakest.draft, (), statements[2])
    slate, (decided,) = decide_revisions([attempt], slate, pool, promises)
    return slate.ids[0], decided


def test_a_revision_that_more_of_the_group_agree_with_takes_the_seat():
    holder, decided = decide("2220000000", "2222000000")
    assert (holder, decided.for_draft, decided.for_revision) == ("revision", 3, 4)
    assert set(decided.members[:2]) == {3, 4}


@pytest.mark.parametrize(
    ("revision", "rival", "outcome"),
    [
        ("0022200000", "0000000000", Outcome.LESS_AGREED),
        ("1111111111", "0000000000", Outcome.BLANDER),
    ],
)
def test_a_revision_that_the_group_does_not_prefer_loses(revision, rival, outcome):
    holder, decided = decide("2220000000", revision, rival)
    assert (holder, decided.outcome) == ("draft", outcome)


def test_a_preferred_revision_loses_if_the_promise_would_fail():
    case = "2200000000", "1111100000", "2222200000"
    assert decide(*case)[1].outcome is Outcome.UNFAIR
    assert decide(*case, promises=("jr",))[0] == "revision"


def test_a_limited_query_sees_the_critics_first():
    attempt = Revision(0, np.arange(50), Statement("a"), (Objection(7, ""), Objection(3, "")))
    group = query_group(attempt, 5, RNG).tolist()
    assert group[:2] == [7, 3] and len(set(group)) == 5
