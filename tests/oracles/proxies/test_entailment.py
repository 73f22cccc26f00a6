"""The proxy for unseen statements, with the real entailment model. The texts are model-written."""

from dataclasses import replace

import numpy as np
import pytest

import fairslate
from fairslate.core.votes import Votes
from tests.instances import voting

pytestmark = pytest.mark.local

VOTED = [
    "The town should build the tram line.",
    "The tram line must not be built.",
    "A tram would be good for this town.",
    "A tram would be a waste of money.",
    "I support the new tram.",
    "I oppose the new tram.",
]
NEW = ["Building the tram is the right thing to do.", "The tram is a bad idea."]


def conversation(n=120, panel=0):
    agrees = (np.arange(n) % 2)[:, None] == np.arange(8) % 2
    cast = np.where(agrees ^ (np.random.default_rng(0).random(agrees.shape) < 0.1), 1.0, -1.0)
    cast[panel:, 6:] = np.nan
    return voting(cast, VOTED + NEW).without_too_new(), agrees


def test_unvoted_statements_are_placed_on_their_side_and_marked(tmp_path):
    scenario, agrees = conversation()
    result = fairslate.run(scenario, 2, proxy="entailment")
    chances = result.chances()[["6", "7"]].to_numpy()
    assert chances[agrees[:, 6:]].mean() > chances[~agrees[:, 6:]].mean() + 0.1
    assert result.proxy.unvoted == 2 and set(result.seating.ids) <= set("012345")
    assert "no real votes</span>" in result.save(tmp_path).read_text("utf-8")
    larger = fairslate.run(conversation(1200)[0], 2, proxy="entailment", cache=False)
    assert larger.usage["model_calls"] == 2 * 2 * len(VOTED)


def test_a_panel_corrects_the_share():
    scenario, _ = conversation()
    against = Votes.of(120, 2, np.arange(15), np.zeros(15), -np.ones(15))
    shares = [
        fairslate.run(each, 2, proxy="entailment").chances()["6"].iloc[15:].mean()
        for each in (scenario, replace(scenario, aside_votes=against))
    ]
    assert shares[1] < shares[0] - 0.15
