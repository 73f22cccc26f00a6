import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import fairslate
from fairslate.agents.procedure import Procedure
from fairslate.core.errors import InputError, ModelError
from fairslate.core.statement import Statement
from fairslate.experiments.simulated_models import SimulatedModel
from fairslate.oracles.generative.calibration import Calibration, auc, calibrate, hold_out
from fairslate.oracles.generative.halving import best_first, questions_for
from fairslate.oracles.generative.panel import Panel
from fairslate.pipeline.evidence.written import write_and_judge
from fairslate.scenarios.bundled import town
from tests.scripted_town import poll, survey


class Scripted:
    def __init__(self, answer):
        self.answer, self.asked = answer, []

    def chances(self, questions):
        pairs = [(int(each.persona.participant[1:]), each.statement.id) for each in questions]
        self.asked += pairs
        return [self.answer(*pair) for pair in pairs]


def panel_of(proxy, n=100):
    return Panel(survey(n), proxy, Calibration(), None, n, np.random.default_rng(0))


@pytest.fixture(scope="module")
def source():
    return fairslate.load(town())


def test_auc_matches_scikit_learn_with_ties():
    rng = np.random.default_rng(0)
    scores, approves = rng.integers(5, size=200) / 4, rng.random(200) < 0.3
    assert auc(scores, approves) == pytest.approx(roc_auc_score(approves, scores))


def test_an_overconfident_judge_is_scaled_to_its_record():
    rng = np.random.default_rng(0)
    approves = rng.random(2000) < 0.5
    check = calibrate(np.where(approves ^ (rng.random(2000) < 0.2), 0.999, 0.001), approves)
    assert check.verdict == "trusted"
    assert [*check(np.array([0.999, 0.001])), check.accuracy] == pytest.approx([0.8, 0.2, 0.8], abs=0.03)


def test_guessing_constant_and_backward_judges_get_no_say():
    rng = np.random.default_rng(0)
    approves = rng.random(200) < 0.6
    verdicts = [calibrate(rng.random(200), approves).verdict for _ in range(20)]
    assert verdicts.count("no say") >= 17
    assert (
        calibrate(np.ones(200), approves).verdict == calibrate(1.0 - approves, approves).verdict == "no say"
    )
    assert calibrate(rng.random(12), approves[:12]).verdict == "unchecked"


def test_a_held_out_vote_reaches_neither_the_persona_nor_the_scenario():
    scenario = poll(60)
    held = hold_out(scenario, 50, np.random.default_rng(0))
    assert len(held.questions) == len(scenario.votes) - len(held.rest.votes) == 50
    for question, approves in zip(held.questions, held.approves, strict=True):
        who = int(question.persona.participant[1:])
        votes = {each.statement: each.vote for each in scenario.persona(who).opinions}
        assert (votes[question.statement] == 1) == approves
        seen = (*question.persona.opinions, *held.rest.persona(who).opinions)
        assert question.statement not in [each.statement for each in seen]


def test_a_proxy_that_learns_from_others_is_tested_on_statements_with_no_votes():
    held = hold_out(poll(60), 50, np.random.default_rng(0), whole_statements=True)
    left = held.rest.votes.per_statement()
    assert len(held.questions) == 50 and np.count_nonzero(left) == 11
    assert not any(left[held.rest.columns[each.statement.id]] for each in held.questions)


def test_halving_finds_the_best_with_few_questions_and_none_twice():
    proxy = Scripted(lambda who, name: float((who * 37 + int(name) * 11) % 100 < (90 if name == "5" else 40)))
    panel, candidates = panel_of(proxy), [Statement(str(j)) for j in range(8)]
    best, *_ = best_first(candidates, np.arange(100), None, panel, np.random.default_rng(0))
    assert best.id == "5"
    assert len(proxy.asked) == questions_for(8, 100) == 192
    assert panel.score(best).share == pytest.approx(0.9, abs=0.01)
    assert len(proxy.asked) == len(set(proxy.asked))


def test_a_missing_answer_is_inferred_and_never_disapproves():
    def scored(missing):
        return panel_of(Scripted(lambda who, _: np.nan if who < missing else 0.7 + who % 2 / 4)).score(
            Statement("g")
        )

    assert len(scored(15).asked) == 85
    assert scored(15).chances.min() > 0.5
    with pytest.raises(ModelError, match="no answer to 30 of 100"):
        scored(30)


def test_a_proxy_that_returns_nonsense_is_named():
    with pytest.raises(InputError, match="from 0 to 1"):
        panel_of(Scripted(lambda *_: 4)).score(Statement("g"))


def test_a_panel_places_new_statements_and_its_intervals_cover_the_truth(source):
    world = SimulatedModel.of(source, 2000)
    panel = world.oracles().oracle.panel
    texts = [world.texts[j] for j in world.held_back]
    scored = [panel.score(Statement(text, text)) for text in texts]
    truth = [world.true_chances(text) for text in texts]
    assert all(len(each.asked) == 160 for each in scored)
    assert np.corrcoef(np.concatenate([each.chances for each in scored]), np.concatenate(truth))[0, 1] > 0.7
    covered = [
        abs(each.share - true.mean()) <= 1.96 * each.error for each, true in zip(scored, truth, strict=True)
    ]
    assert np.mean(covered) >= 0.8


def test_calls_do_not_grow_with_the_population_and_little_is_lost(source):
    procedure = Procedure(5)
    small, large = (SimulatedModel.of(source, n) for n in (600, 5000))
    value = small.true_value(procedure.choose(write_and_judge(small.oracles(), procedure).pool))
    write_and_judge(large.oracles(), procedure)
    assert max(small.calls, large.calls) <= 3000
    assert value >= 0.95 * small.true_value(
        procedure.choose(write_and_judge(small.oracles(ask_everyone=True), procedure).pool)
    )
