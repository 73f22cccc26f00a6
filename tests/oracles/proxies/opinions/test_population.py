from dataclasses import replace

import numpy as np
import pytest

from fairslate.core.questionnaire import Case, Prediction, Respondent, Survey, SurveyQuestion
from fairslate.oracles.proxies.opinions import population
from fairslate.oracles.proxies.opinions.hybrid import Hybrid
from fairslate.oracles.proxies.opinions.logit import conditional_logit, softmax
from fairslate.oracles.proxies.opinions.population import Commonest, PopulationModel
from fairslate.oracles.proxies.opinions.tallies import ChoiceLayout, Tallies, people_by_cells
from fairslate.prediction.protocol import ask, hold_out
from fairslate.prediction.statistics import calibration_error
from tests.opinion_surveys import SCALE, camps


@pytest.fixture(autouse=True)
def little_practice(monkeypatch):
    monkeypatch.setattr(population, "PRACTICE_RUNS", 40)


def trials_of(survey, people=None, **options):
    trials = hold_out(survey, people or survey.respondents, seed=0, **options)
    return [trial.case for trial in trials], np.array([trial.truth for trial in trials])


def accuracy(predictions, truth):
    return np.mean([p.choice == t for p, t in zip(predictions, truth, strict=True)])


class Says:
    def __init__(self, answer):
        self.answer, self.asked = answer, []

    def predict(self, cases):
        self.asked += cases
        return [Prediction(self.answer(case), "Because.") for case in cases]


def test_commonest_counts_everyone_else():
    question = SurveyQuestion("q", "?", ("a", "b"))
    people = tuple(Respondent(str(i), answers={"q": choice}) for i, choice in enumerate([1, 1, 0]))
    predictions = Commonest(Survey({"q": question}, people)).predict(
        [Case(id, (), (), question) for id in "02"]
    )
    assert [p.choice for p in predictions] == [0, 1]
    alone = Commonest(Survey({"q": question}, people[:1])).predict([Case("0", (), (), question)])
    assert alone[0].choice is None


@pytest.mark.parametrize("known", ["history", "attributes"])
def test_either_persona_reveals_the_camp_with_calibrated_chances(known):
    survey = camps(120, noise=0.3)
    if known == "history":
        survey = replace(survey, respondents=tuple(replace(p, attributes={}) for p in survey.respondents))
    history = 4 if known == "history" else 0
    cases, truth = trials_of(survey, history=history)
    predictions = PopulationModel(survey, history=history).predict(cases)
    assert accuracy(predictions, truth) > 0.7 > 0.5 > accuracy(Commonest(survey).predict(cases), truth)
    confidence = np.array([max(p.probabilities) for p in predictions])
    assert calibration_error(confidence, np.array([p.choice for p in predictions]) == truth) < 0.07


@pytest.mark.parametrize("method", ["commonest", "population", "hybrid"])
@pytest.mark.parametrize(("questions", "history"), [(12, 3), (60, 55)])
def test_a_persons_hidden_answers_never_reach_their_own_prediction(method, questions, history):
    survey = camps(24, questions)
    person, other, *rest = survey.respondents
    cases, _ = trials_of(survey, [person], history=history)
    past = {answer.question.id for answer in cases[0].history}

    def scrambled(who):
        return replace(who, answers={id: c if id in past else (c + 1) % 4 for id, c in who.answers.items()})

    def predicted(*people):
        changed = replace(survey, respondents=(*people, *rest))
        if method == "commonest":
            return Commonest(changed).predict(cases)
        fitted = PopulationModel(changed, history=history)
        practice = list(zip(*trials_of(changed, max_questions=2), strict=True))
        hybrid = Hybrid(fitted, Says(lambda case: 0), unsure_below=1, practice=practice)
        return (fitted if method == "population" else hybrid).predict(cases)

    assert (
        predicted(scrambled(person), other) == predicted(person, other) != predicted(person, scrambled(other))
    )


@pytest.mark.parametrize("answered", [1.0, 0.03])
def test_taking_people_out_of_the_tallies_equals_never_counting_them(answered):
    survey, rng = camps(30, 40), np.random.default_rng(0)
    people = [
        replace(p, answers={q: c for q, c in p.answers.items() if rng.random() < answered})
        for p in survey.respondents
    ]
    layout = ChoiceLayout(list(survey.questions.values()), people)
    rows = people_by_cells(replace(survey, respondents=tuple(people)), layout)
    tallies, fewer, dense = Tallies(layout, rows), Tallies(layout, rows[10:]), rows.toarray()
    with tallies.without(rows[:10]):
        for name in ("together", "both", "sums", "products", "by_label"):
            assert np.array_equal(getattr(tallies, name), getattr(fewer, name))
    assert np.array_equal(tallies.together, dense.T @ dense)


def test_a_new_question_follows_the_persons_habits():
    asked = {f"q{j}": SurveyQuestion(f"q{j}", f"Idea {j}", SCALE) for j in range(8)}
    survey = Survey(
        asked, tuple(Respondent(str(i), answers=dict.fromkeys(asked, 3 * (i % 2))) for i in range(30))
    )
    trials = ask(survey, survey.respondents[:2], [SurveyQuestion("new", "Another idea", SCALE)], seed=0)
    predictions = PopulationModel(survey, history=0.8).predict([trial.case for trial in trials])
    assert [p.choice for p in predictions] == [0, 3]
    assert "Nobody else" in predictions[0].explanation


def test_one_lone_respondent_still_gets_probabilities():
    survey = camps(1)
    for prediction in PopulationModel(survey).predict(trials_of(survey)[0]):
        assert sum(prediction.probabilities) == pytest.approx(1)


def test_the_logit_recovers_known_weights():
    rng, sizes = np.random.default_rng(0), np.full(4000, 3)
    evidence = rng.normal(size=(12000, 2))
    chances = softmax(evidence @ [1.5, -0.5], sizes).reshape(-1, 3)
    truth = (chances.cumsum(1) < rng.random((4000, 1))).sum(1)
    assert conditional_logit(evidence, sizes, truth, np.zeros(2)) == pytest.approx([1.5, -0.5], abs=0.1)


def test_hybrid_asks_only_where_population_is_unsure():
    survey = camps(40, noise=0.7)
    (cases, _), fitted, model = trials_of(survey), PopulationModel(survey), Says(lambda case: 1)
    alone, combined = fitted.predict(cases), Hybrid(fitted, model, unsure_below=0.45).predict(cases)
    unsure = [max(p.probabilities) < 0.45 for p in alone]
    assert model.asked == [case for case, asked in zip(cases, unsure, strict=True) if asked]
    assert 0 < len(model.asked) < len(cases)
    for before, after, asked in zip(alone, combined, unsure, strict=True):
        odds = [p.probabilities[1] / (1 - p.probabilities[1]) for p in (before, after)]
        assert odds[1] == pytest.approx(odds[0] * (2 if asked else 1))


def test_practice_learns_to_follow_a_good_model_and_ignore_a_bad_one():
    survey = camps(40, noise=0.7)
    (cases, truth), fitted = trials_of(survey), PopulationModel(survey)
    answers = {person.id: person.answers for person in survey.respondents}
    practice = list(zip(*trials_of(survey, max_questions=2), strict=True))

    def score(shift):
        model = Says(lambda case: (answers[case.person][case.question.id] + shift) % 4)
        return accuracy(Hybrid(fitted, model, unsure_below=1, practice=practice).predict(cases), truth)

    assert score(0) > 0.95
    assert score(1) == accuracy(fitted.predict(cases), truth)
