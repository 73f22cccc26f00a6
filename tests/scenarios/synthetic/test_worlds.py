import itertools

import numpy as np
import pytest

from fairslate.analysis.audit.worlds import audit_world
from fairslate.analysis.vc_dimension import vc_dimension
from fairslate.core import bits
from fairslate.core.errors import InputError
from fairslate.scenarios.synthetic.logic import LogicTask
from fairslate.scenarios.synthetic.spatial import scatter
from fairslate.scenarios.synthetic.worlds import WORLDS, make_world

COPIES = 4


def columns(world, statements):
    return np.array([world.approval(statement, np.arange(world.n)) for statement in statements]).T


def all_of(world):
    return [world.statement(index) for index in range(world.size)]


def spelled_out(name, seed):
    """A small world, enough of its statements to stand for all, and who approves them by definition."""
    if name == "boxes":
        dimensions = 1 + seed % 3
        world = make_world(name, n=14, seed=seed, dimensions=dimensions, grid=4, side=0.5)
        points = scatter(14, dimensions, "clustered", 8, 0.08, seed)[0]
        sides = [(a / 4, b / 4) for a, b in itertools.combinations(range(5), 2) if b - a <= 2]
        by_text = {
            " × ".join(f"[{a:g}, {b:g})" for a, b in box): [
                all(a <= x < b for x, (a, b) in zip(point, box, strict=True)) for point in points
            ]
            for box in itertools.product(sides, repeat=dimensions)
        }
        assert len(by_text) == world.size
        return world, all_of(world), np.array([by_text[statement.text] for statement in all_of(world)]).T
    if name == "intervals":
        world = make_world(name, n=10, seed=seed, side=0.3, population="uniform")
        points = world.points.tolist()
        ends = [(a, b + c * 1e-12) for a in points for b in points for c in range(COPIES) if 0 <= b - a < 0.3]
        statements = [world.statement(f"{a!r}_{b!r}") for a, b in ends]
        return world, statements, np.array([[a <= x <= b for a, b in ends] for x in points])
    if name in ("proposition-7", "theorem-3", "theorem-5"):
        k = 4 if name != "proposition-7" else 2
        world = make_world(name, n=8, k=k, seed=seed)
        sizes = {"proposition-7": [1, 2], "theorem-3": [1, 2, 3], "theorem-5": [1]}[name]
        sets = [s for size in sizes for s in itertools.combinations(range(8), size)]
        approvers = {f"niche-{sum(2**i for i in s):x}-{copy}": s for s in sets for copy in range(COPIES)}
        for group, copy in itertools.product(set(world.groups), range(COPIES if name == "theorem-3" else 1)):
            approvers[f"popular-{group}-{copy}"] = np.flatnonzero(world.groups == group)
        matrix = np.array([[i in s for s in approvers.values()] for i in range(8)])
        return world, [world.statement(each) for each in approvers], matrix
    options = {
        "threshold": {"k": 3, "d": 2},
        "random": {"statements": 9},
        "logic": {"options": 5, "chosen": 2},
    }
    options |= {"blocks": {"k": 3, "d": 2}, "trees": {"k": 4, "d": 1, "decay": 1}}
    world = make_world(name, n=14, seed=seed, **options.get(name, {"statements": 2}))
    columns = [world.universe.approvers(index) for index in range(world.size)]
    return world, all_of(world), np.transpose(columns)[world.kinds]


@pytest.mark.parametrize("name", WORLDS)
def test_oracles_and_audits_equal_brute_force(name):
    rng, verdicts = np.random.default_rng(0), set()
    for seed in range(3):
        world, statements, matrix = spelled_out(name, seed)
        assert (columns(world, statements) == matrix).all()
        shuffled = rng.permutation(world.n)
        assert all(
            (world.approval(s, shuffled) == matrix[shuffled, j]).all() for j, s in enumerate(statements[:9])
        )
        for _ in range(25):
            group = rng.permutation(world.n)[: rng.integers(1, world.n + 1)]
            excluded = []
            for expected in np.sort(matrix[group].sum(axis=0))[::-1][:3]:
                found = world.generate(group, excluded)
                assert found not in excluded and world.approval(found, group).sum() == expected
                excluded.append(found)
            ranked = world.generate(group, excluded, rank=1)
            assert world.approval(ranked, group).sum() == matrix[group].sum(axis=0).max()

            k = int(rng.integers(1, 7))
            slate = rng.permutation(len(statements))[: rng.integers(min(k, 3) + 1)]
            served, others = matrix[:, slate].sum(axis=1), np.delete(matrix, slate, axis=1)
            largest = [others[served < level].sum(axis=0).max() for level in range(1, k + 1)]
            audit = audit_world(world, [statements[column].id for column in slate], k)
            assert (audit.coverage, audit.largest_uncovered) == ((served > 0).mean(), largest[0])
            assert audit.jr.holds == (largest[0] * k < world.n)
            assert audit.ejr_plus.holds == all(
                size * k < level * world.n for level, size in enumerate(largest, 1)
            )
            verdicts.add(audit.ejr_plus.holds)
    assert verdicts == {True, False}


def test_generation_gives_none_when_everything_is_excluded():
    world = make_world("parties", n=10, shares=[1], statements=2)
    assert world.generate(np.arange(10), all_of(world)) is None


@pytest.mark.parametrize(("dimensions", "grid"), [(1, 6), (2, 4), (3, 3)])
def test_boxes_have_vc_dimension_2d(dimensions, grid):
    world = make_world("boxes", n=400, dimensions=dimensions, grid=grid, side=3 / grid, population="uniform")
    found = vc_dimension(columns(world, all_of(world)))
    assert found.exact and found.low == 2 * dimensions


@pytest.mark.parametrize(("n", "k", "d"), [(101, 2, 3), (1000, 5, 6), (997, 10, 1)])
def test_the_threshold_world_sits_on_both_quotas(n, k, d):
    world = make_world("threshold", n=n, k=k, d=d)
    matrix = columns(world, all_of(world))
    assert matrix.sum(axis=0).tolist() == [n // (k + 1)] * 2**d + [-(-n // k)]
    assert vc_dimension(matrix).low == vc_dimension(matrix).high == d


def test_parties_have_their_shares():
    assert np.bincount(make_world("parties:shares=20/50/30", n=200).groups).tolist() == [100, 60, 40]


def test_the_logic_task_by_hand():
    task = LogicTask(np.array([[0, 0, 1, 2], [1, 0, 1, 3], [1, 3, 0, 1]]), options=4, chosen=2)
    supports = [task.support(choice) for choice in itertools.combinations(range(4), 2)]
    assert supports == [2, 1, 2, 1, 1, 1]
    assert (task.optimum(), task.random_support(), task.most_frequent()) == (2, pytest.approx(8 / 6), [0, 1])
    assert "both pottery and chess" in task.wishes()[0] and "only if you offer yoga" in task.wishes()[2]


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("Not baking.\nOFFER: Yoga, chess\nThat beats pottery.", [1, 3]),
        ("OFFER: pottery, chess\nOn reflection:\n**Offer**:\n- baking\n- yoga", [2, 3]),
        ("chess and yoga", [1, 3]),
        ("OFFER: chess, chess", None),
        ("OFFER: chess, yoga, baking", None),
        ("", None),
    ],
)
def test_replies_to_the_logic_task_are_read(reply, choice):
    assert LogicTask.draw(3, options=4, chosen=2).read(reply) == choice


@pytest.mark.parametrize("name", WORLDS)
def test_a_worlds_scenario_holds_its_true_ballots(name):
    world = make_world(name, n=80, seed=1)
    scenario = world.scenario(statements=12)
    matrix = bits.unpack(scenario.ballots, 80).T
    assert (matrix == columns(world, [world.statement(s.id) for s in scenario.statements])).all()
    assert matrix.any(axis=0).all()


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ("box", "Did you mean 'boxes'"),
        ("boxes:dimension=2", "Did you mean 'dimensions'"),
        ("boxes:n=0", "n cannot be '0'"),
        ("boxes:side=0.01", "shorter than one"),
        ("boxes:dimensions=9", "limit is"),
        ("random:n=1000000:statements=1000000", "too many"),
        ("threshold:n=10", "needs n ≥"),
        ("logic:chosen=11", "cannot choose"),
        ("proposition-7:n=401", "multiple of"),
        ("theorem-5:k=3", "even k"),
    ],
)
def test_impossible_worlds_are_refused(world, message):
    with pytest.raises(InputError, match=message):
        make_world(world)


@pytest.mark.parametrize("name", ["boxes", "intervals", "theorem-3"])
@pytest.mark.parametrize("statement", ["99999999", "0.1_0.9", "popular-5-0", "-1"])
def test_a_statement_from_outside_the_world_is_refused(name, statement):
    with pytest.raises(InputError, match="no statement"):
        audit_world(make_world(name, n=80), [statement])
