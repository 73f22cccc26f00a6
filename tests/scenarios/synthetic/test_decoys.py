import numpy as np
import pytest

import fairslate
from fairslate.agents.processes.sampled import sample_bound
from fairslate.experiments.sampling_curves import Curve, point


@pytest.mark.parametrize("name", ["blocks", "trees:depth=1"])
def test_generation_is_exact_and_the_vc_dimension_is_d(name):
    world, rng = fairslate.make_world(name, n=240, k=4, d=2), np.random.default_rng(0)
    table = np.array([world.approval(world.statement(j), np.arange(240)) for j in range(world.size)])
    assert len(np.unique(table, axis=0)) == world.size
    assert table.sum(axis=1).tolist() == [48] * (world.size - 1) + [60]
    found = fairslate.vc_dimension(table.T)
    assert found.low == found.high == 2
    for _ in range(10):
        group, slate = rng.choice(240, 30, replace=False), []
        for support in np.sort(table[:, group].sum(axis=1))[::-1][:8]:
            slate.append(world.generate(group, slate))
            assert world.approval(slate[-1], group).sum() == support
        assert len(set(slate)) == 8


def test_the_advised_sample_holds_where_the_threshold_worlds_does_not():
    curve = Curve("trees", 3, 6, 20_000, "trees")
    world, rng = curve.build(0), np.random.default_rng(0)
    assert point(curve, world, 512, 200, rng).jr_failures > 20
    assert point(curve, world, sample_bound(3, 6, constant=0.5), 200, rng).jr_failures <= 10


def test_a_world_that_takes_no_d_is_not_swept_over_it():
    def mine(n, seed):
        return fairslate.make_world("parties", n=n, seed=seed)

    result = fairslate.experiment("sampling-bound", settings={"worlds": [mine]}, quick=True)
    assert result.rows["d"].nunique() == 1
