import numpy as np
import pytest

from fairslate.core.votes import Votes
from fairslate.oracles.proxies.votes import factorisation
from fairslate.oracles.proxies.votes.vote_model import fit_vote_model
from tests.instances import latent_chances


@pytest.fixture(scope="module")
def drawn():
    rng = np.random.default_rng(0)
    truth = latent_chances(rng, 600, 80)
    agrees, seen = rng.random(truth.shape) < truth, rng.random(truth.shape) < 0.3
    return truth, agrees, seen, Votes.from_matrix(np.where(seen, 2.0 * agrees - 1, np.nan))


def log_loss(chances, agrees):
    return -np.log(np.where(agrees, chances, 1 - chances)).mean()


def test_unseen_votes_are_predicted_with_calibrated_chances(drawn):
    truth, agrees, seen, votes = drawn
    chances = fit_vote_model(votes).chances().T[~seen]
    by_statement = np.broadcast_to(truth.mean(axis=0), truth.shape)[~seen]
    best, plain = log_loss(truth[~seen], agrees[~seen]), log_loss(by_statement, agrees[~seen])
    assert log_loss(chances, agrees[~seen]) < best + 0.3 * (plain - best)
    errors = np.bincount((10 * chances).astype(int), chances - agrees[~seen])
    assert np.abs(errors).sum() / len(chances) < 0.02


def test_the_compiled_kernel_gives_the_same_fit_as_numpy(drawn, monkeypatch):
    plain = fit_vote_model(drawn[3]).chances()
    monkeypatch.setattr(factorisation, "_KERNEL_CELLS", 0)
    assert fit_vote_model(drawn[3]).chances() == pytest.approx(plain, abs=2e-3)


def test_a_warm_start_takes_in_new_people_and_statements(drawn):
    _, agrees, seen, votes = drawn
    earlier = fit_vote_model(votes.restricted(np.arange(400), np.arange(60)))
    warm, cold = (fit_vote_model(votes, start=start).chances().T[~seen] for start in (earlier, None))
    assert log_loss(warm, agrees[~seen]) < log_loss(cold, agrees[~seen]) + 0.005


def test_few_votes_leave_a_statement_uncertain(drawn):
    votes = drawn[3]
    few, many = (Votes.of(600, 1, range(count), [0] * count, [1] * count) for count in (2, 300))
    shares = fit_vote_model(votes.beside(few).beside(many)).chances().mean(axis=1)
    assert shares[-2] < 0.8 < 0.95 < shares[-1]


@pytest.mark.parametrize(
    "matrix", [[[1]], [[1, 1], [1, 1]], [[0, 0]], [[-1], [np.nan]], [[1, 0, -1, np.nan]]]
)
def test_degenerate_votes_give_probabilities(matrix):
    chances = fit_vote_model(Votes.from_matrix(matrix)).chances()
    assert ((chances > 0) & (chances < 1)).all()
