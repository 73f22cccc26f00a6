"""Sections 3.2 and 3.3 of the paper, run."""

import numpy as np
import pytest

import fairslate
from fairslate.agents.procedure import Procedure
from fairslate.agents.processes.exhaustive import exhaustive
from fairslate.agents.processes.sampled import sample_bound, sampled
from fairslate.analysis.audit.worlds import audit_world
from fairslate.core.errors import InputError
from fairslate.oracles.counting import CountingOracle
from fairslate.oracles.wrappers import Noisy, SizeLimited
from fairslate.scenarios.synthetic.worlds import make_world


def run(world, k, process, limit=None, seed=0, approver=None):
    """The slate and the query counts. Under a limit, one person too many raises."""
    counter = CountingOracle(approver or world, world if limit is None else SizeLimited(world, limit))
    procedure = Procedure(k, process, settings={"sample_size": limit} if limit else {})
    rounds = procedure.rounds(world.n, counter, counter, seed)
    return procedure.slate(world.n, rounds).statements, counter


INSTANCES = [
    ("proposition-7", 100, 5, "jr", 16),
    ("proposition-7", 36, 3, "jr", 8),
    ("theorem-3", 100, 5, "ejr_plus", 40),
    ("theorem-3", 48, 4, "ejr_plus", 18),
    ("theorem-5", 480, 8, "jr", 60),
    ("theorem-5", 720, 10, "jr", 90),
]


@pytest.mark.parametrize(("name", "n", "k", "axiom", "limit"), INSTANCES)
@pytest.mark.parametrize("process", ["jr", "ejr", "balanced", "sampled"])
def test_each_instance_defeats_the_processes_within_its_limits(name, n, k, axiom, limit, process):
    for seed in range(3):
        world = make_world(name, n=n, k=k, seed=seed)
        assert world.limit == limit
        slate, counter = run(world, k, process, limit, seed)
        assert counter.generative_queries < world.most_queries
        witness = getattr(audit_world(world, slate, k), axiom).witness
        people = np.array(witness.participants, int)
        assert not any(statement.id.startswith("popular") for statement in slate)
        assert len(people) * k >= witness.level * n
        assert world.approval(world.statement(witness.statement), people).all()
        assert np.all(
            sum(world.approval(statement, people).astype(int) for statement in slate) < witness.level
        )


@pytest.mark.parametrize(("name", "n", "k", "axiom", "limit"), INSTANCES)
def test_the_unlimited_processes_succeed_on_each_instance(name, n, k, axiom, limit):
    world = make_world(name, n=n, k=k)
    assert audit_world(world, run(world, k, "jr")[0], k).jr.holds
    assert audit_world(world, run(world, k, "ejr")[0], k).ejr_plus.holds


def test_no_number_of_queries_escapes_theorem_3_though_they_reach_jr():
    world = make_world("theorem-3", n=16, k=4)
    audit = audit_world(world, run(world, 4, "exhaustive", world.limit)[0], 4)
    assert audit.jr.holds and not audit.ejr_plus.holds


def test_exhaustive_gives_jr_with_queries_of_n_over_k():
    rng = np.random.default_rng(0)
    worlds = [(make_world("proposition-7", n=18, k=3), 3), (make_world("theorem-5", n=16, k=4), 4)]
    for seed in range(60):
        options = {"n": int(rng.integers(5, 12)), "statements": 8, "approval": rng.uniform(0.15, 0.5)}
        worlds.append((make_world("random", seed=seed, **options), int(rng.integers(1, 6))))
    needed = 0
    for world, k in worlds:
        slate, counter = run(world, k, "exhaustive", -(-world.n // k))
        assert audit_world(world, slate, k).jr.holds and counter.largest_group == -(-world.n // k)
        needed += not audit_world(world, slate[:-1], k).jr.holds
    assert needed > 30


def test_sampled_keeps_to_its_size_k_statements_and_2k_queries():
    rng, full = np.random.default_rng(0), 0
    for seed in range(150):
        name = ["boxes", "intervals", "parties", "logic", "random"][seed % 5]
        world = make_world(name, n=int(rng.integers(10, 200)), seed=seed)
        k, size = int(rng.integers(1, 9)), int(rng.integers(1, 60))
        # The limits hold whatever the oracle says.
        approver = Noisy(world, 0.2, 0.6, seed=seed) if seed % 3 == 0 else world
        slate, counter = run(world, k, "sampled", size, seed, approver)
        assert counter.largest_group <= size and len(slate) <= k and counter.generative_queries <= 2 * k
        full += len(slate) == k
    assert full > 10


def test_sampled_gives_ejr_plus_once_the_sample_is_large_enough():
    def failures(size):
        world = make_world("threshold", n=20_000, k=3, d=4)
        return sum(
            not audit_world(world, run(world, 3, "sampled", size, s)[0], 3).ejr_plus.holds for s in range(30)
        )

    assert failures(8) > 10
    assert failures(sample_bound(3, 4)) == 0
    for seed in range(20):
        world = make_world("boxes", n=300, seed=seed)
        assert audit_world(world, run(world, 6, "sampled", 300)[0], 6).ejr_plus.holds


def test_sampled_works_its_size_out_from_the_bound():
    world = make_world("parties", n=5000)
    counter = CountingOracle(world, world)
    list(
        sampled(
            5000, 2, counter, counter, rng=np.random.default_rng(0), vc_dimension=3, delta=0.1, constant=0.5
        )
    )
    assert counter.largest_group == np.ceil(0.5 * 3**4 * (3 + np.log(40)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sample_size": 0}, "from 1 up"),
        ({"vc_dimension": 3, "delta": 1}, "between 0 and 1"),
        ({"sample_size": 9, "delta": 0}, "between 0 and 1"),
        ({"vc_dimension": -1}, "0 or more"),
        ({"vc_dimension": 3, "constant": 0}, "above 0"),
        ({}, "needs `sample_size`"),
    ],
)
def test_sampled_refuses_impossible_settings_before_any_query(settings, message):
    with pytest.raises(InputError, match=message):
        sampled(100, 5, None, None, rng=None, **settings)


def test_exhaustive_refuses_before_any_query():
    with pytest.raises(InputError, match=r"Too many subsets.*593,775 queries"):
        exhaustive(30, 5, None, None)
    with pytest.raises(InputError, match=r"about 10\^"):
        exhaustive(10_000_000, 5, None, None)
    with pytest.raises(InputError, match="4 people at a time"):
        exhaustive(10, 3, None, None, sample_size=3)


def test_select_takes_worlds_and_sample_sizes():
    world = make_world("proposition-7", n=100, k=5)
    assert fairslate.select(world, 5, "jr") == ["popular-0-0"]
    assert not audit_world(world, fairslate.select(world, 5, "jr", sample_size=16), 5).jr.holds
    with pytest.raises(InputError, match=r"world.scenario\(\)"):
        fairslate.select(world, 5, "top")


@pytest.mark.parametrize("process", ["jr", "ejr", "balanced", "sampled"])
def test_on_ballots_a_sample_depends_on_the_seed_alone(process):
    ballots = make_world("random", n=300, statements=40, approval=0.4).scenario()
    slates = [fairslate.select(ballots, 4, process, seed=s, sample_size=6, fill=False) for s in (0, 0, 1)]
    assert slates[0] == slates[1] != slates[2]
    whole = fairslate.select(ballots, 4, process)
    assert fairslate.select(ballots, 4, process, sample_size=300) == whole
    with pytest.raises(InputError, match="from 1 up"):
        fairslate.select(ballots, 4, process, sample_size=0)
