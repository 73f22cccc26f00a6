import pytest

import fairslate
from fairslate.agents.procedure import Procedure
from fairslate.analysis.audit.verdicts import audit_slate
from fairslate.oracles.proxies.votes.pools import pool_of

CONVERSATIONS = [
    "15-per-hour-seattle",
    "american-assembly.bowling-green",
    "austria-climate.5twd2jsnkf.2022-08-08",
    "bg2050-volunteers",
    "brexit-consensus",
    "canadian-electoral-reform",
    "london.youth.policing",
    "scoop-hivemind.taxes",
    "scoop-hivemind.ubi",
    "vtaiwan.uberx",
]


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_promises_hold_on_real_votes(shared, name):
    scenario = fairslate.load(shared / "polis" / name)
    pool = pool_of(scenario)
    for process in "balanced", "jr", "ejr":
        procedure = Procedure(5, process)
        slate = procedure.choose(pool)
        verdicts = audit_slate(pool, slate).verdicts
        assert [verdicts[axiom].holds for axiom in procedure.promises] == [True] * len(procedure.promises)
        seats = pool.columns_of(slate.statements)
        assert all(scenario.tally(seat).total >= min(20, scenario.n / 5) for seat in seats)
        assert not any(twin in seats for seat in seats for twin in pool.twins(seat))
