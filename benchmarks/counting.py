"""Audits and selection on complete ballots, beside abcvoting and beside reading memory.

python benchmarks/counting.py [peers | million]
"""

import resource
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from large_inputs import camp_ballots
from measure import best_time, print_row

import fairslate
from fairslate.core import bits


def peers():
    from abcvoting import abcrules, properties
    from abcvoting.preferences import Profile

    scenario, k = camp_ballots(2000, 600), 10
    profile = Profile(scenario.m)
    profile.add_voters([np.flatnonzero(row).tolist() for row in bits.unpack(scenario.ballots, scenario.n).T])
    # A slate that passes, so that neither audit can stop early.
    ids = fairslate.select(scenario, k, "ejr")
    committee = [int(each) for each in ids]
    assert fairslate.audit(scenario, ids, k).ejr_plus.holds and properties.check_EJR_plus(profile, committee)
    rows = [
        (
            "EJR+ audit, 2,000 × 600, k = 10, against `check_EJR_plus`",
            lambda: fairslate.audit(scenario, ids, k, ["ejr_plus"]),
            lambda: properties.check_EJR_plus(profile, committee),
            500,
        ),
        (
            "`select` with `jr`, the same, against `seqcc`",
            lambda: fairslate.select(scenario, k, "jr"),
            lambda: abcrules.compute("seqcc", profile, k, resolute=True),
            2000,
        ),
    ]
    for work, ours, theirs, target in rows:
        fast, slow = best_time(ours, 200), best_time(theirs, 2)
        measured = f"{slow / fast:,.0f}× ({1000 * fast:.2f} ms against {slow:.2f} s)"
        print_row(work, measured, f"≥ {target:,}×", slow / fast >= target)


def million():
    scenario = camp_ballots(1_000_000, 1000)

    def select_and_audit():
        assert fairslate.audit(scenario, fairslate.select(scenario, 10, "ejr"), 10).ejr_plus.holds

    fairslate.select, fairslate.audit  # noqa: B018  Imported before the clock starts.
    seconds = best_time(select_and_audit, 1)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )

    rows, group = scenario.ballots, bits.bits_of(np.arange(0, scenario.n, 3), scenario.n)
    halves = np.array_split(rows.reshape(-1), 2)
    with ThreadPoolExecutor(2) as threads:
        # The quickest way that NumPy has to touch every word, on one core or on two.
        readers = [
            rows.max,
            rows.sum,
            lambda: list(threads.map(np.max, halves)),
            lambda: list(threads.map(np.sum, halves)),
        ]
        reading = min(best_time(read, 30) for read in readers)
    counting = best_time(lambda: bits.support_among(rows, group), 30)
    measured = f"{counting / reading:.2f}× ({1000 * counting:.1f} ms against {1000 * reading:.1f} ms)"
    print_row(
        "support within a group, 1,000,000 × 1,000, against reading it",
        measured,
        "≤ 2×",
        counting <= 2 * reading,
    )
    measured = f"{seconds:.2f} s, {megabytes:,.0f} MB"
    print_row(
        "`select` with `ejr` and its audit, the same, k = 10",
        measured,
        "≤ 2 s, 1 GB",
        seconds <= 2 and megabytes <= 1000,
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["million", "peers"]:
        {"peers": peers, "million": million}[name]()
