import numpy as np
import pytest

from fairslate.core.errors import InputError
from fairslate.core.statement import Statement
from fairslate.oracles.wrappers import Noisy, Sampled, SizeLimited, SizeLimitError, Weak
from fairslate.scenarios.synthetic.worlds import make_world


class Recorder:
    def __init__(self):
        self.asked = []

    def generate(self, participants, excluded=(), rank=None):
        self.asked.append((participants, excluded, rank))
        return Statement("a")

    def approval(self, statement, participants):
        return np.where(participants % 2, 2.5, 0.25)


def test_the_size_limit_allows_t_and_refuses_one_more():
    inner = Recorder()
    assert SizeLimited(inner, 5).generate(np.arange(5)).id == "a"
    with pytest.raises(SizeLimitError, match="6 people; the limit is 5"):
        SizeLimited(inner, 5).generate(np.arange(6))
    assert len(inner.asked) == 1


def test_samples_are_fresh_uniform_and_without_replacement():
    inner, group, excluded = Recorder(), np.arange(100, 140), (Statement("x"),)
    sampler = Sampled(SizeLimited(inner, 10), 10, np.random.default_rng(0))
    for _ in range(800):
        sampler.generate(group, excluded, rank=9)
    assert all(len(set(sample)) == 10 and rest == [excluded, 3] for sample, *rest in inner.asked)
    people, times = np.unique([sample for sample, _, _ in inner.asked], return_counts=True)
    assert people.tolist() == group.tolist() and times.min() > 150 and times.max() < 250
    sampler.generate(group[:7], rank=7)
    assert inner.asked[-1][0].tolist() == group[:7].tolist() and inner.asked[-1][2] == 7


def test_noise_has_its_rates_and_belongs_to_the_pair():
    everyone, noisy = np.arange(40_000), Noisy(Recorder(), missed=0.3, invented=0.1, seed=1)
    grades = noisy.approval(Statement("a"), everyone)
    assert (grades[1::2] < 1).mean() == pytest.approx(0.3, abs=0.01)
    assert (grades[::2] >= 1).mean() == pytest.approx(0.1, abs=0.01)
    assert set(grades) == {0, 0.25, 1, 2.5}
    assert (noisy.approval(Statement("a"), everyone[::-7]) == grades[::-7]).all()
    for other in (
        noisy.approval(Statement("b"), everyone),
        Noisy(Recorder(), 0.3, 0.1, seed=2).approval(Statement("a"), everyone),
    ):
        assert abs(np.corrcoef(grades[1::2], other[1::2])[0, 1]) < 0.03


def test_bias_touches_its_group_alone():
    grades = Noisy(Recorder(), missed=1, group=np.arange(4)).approval(Statement("a"), np.arange(8))
    assert (grades >= 1).tolist() == [False] * 5 + [True, False, True]


@pytest.mark.parametrize("fraction", [0.3, 0.6, 1.0])
def test_a_weak_generator_finds_about_its_fraction_and_never_less(fraction):
    shares = []
    for seed in range(8):
        world, everyone = make_world("boxes", n=500, seed=seed), np.arange(500)
        excluded = [world.generate(everyone)]
        found = Weak(world, world, fraction, np.random.default_rng(seed)).generate(everyone, excluded)
        best = world.generate(everyone, excluded)
        assert found not in excluded
        shares.append(world.approval(found, everyone).sum() / world.approval(best, everyone).sum())
    assert min(shares) >= fraction and np.mean(shares) < fraction + 0.12


@pytest.mark.parametrize(
    "build",
    [
        lambda inner: SizeLimited(inner, 0),
        lambda inner: Sampled(inner, 2.5, None),
        lambda inner: Noisy(inner, missed=1.5),
        lambda inner: Noisy(inner, invented=float("nan")),
        lambda inner: Weak(inner, inner, -0.1, None),
    ],
)
def test_impossible_settings_are_refused(build):
    with pytest.raises(InputError, match="must be"):
        build(Recorder())
