from collections import Counter
from dataclasses import replace

from fairslate.core.questionnaire import Respondent
from fairslate.prediction.protocol import hold_out, sample_people
from tests.opinion_surveys import camps


def split(survey, person=None, seed=0, **options):
    trials = hold_out(survey, [person or survey.respondents[0]], seed=seed, **options)
    return [past.question.id for past in trials[0].case.history], [trial.case.question.id for trial in trials]


def test_a_fifth_is_history_and_up_to_fifteen_others_are_tested():
    for questions, sizes in ((40, (8, 15)), (10, (2, 8)), (1, (0, 1))):
        history, tests = split(camps(1, questions))
        assert (len(history), len(tests)) == sizes and not set(history) & set(tests)


def test_history_can_be_set_and_always_leaves_a_test():
    survey = camps(1, 40)
    assert split(survey, history=16)[1] == split(survey)[1]
    assert [len(part) for part in split(survey, history=99)] == [39, 1]


def test_the_split_depends_on_the_seed_and_not_on_the_order_of_the_file():
    survey = camps(1, 40)
    person = survey.respondents[0]
    backwards = replace(person, answers=dict(reversed(person.answers.items())))
    assert split(survey) == split(survey, backwards) != split(survey, seed=1)


def test_an_inputs_own_split_is_kept():
    survey = camps(1, 6)
    history, tests = split(survey, replace(survey.respondents[0], history=("q1", "q2", "q3")))
    assert (sorted(history), sorted(tests)) == (["q1", "q2", "q3"], ["q0", "q4", "q5"])


def test_a_sample_is_spread_over_the_topics():
    people = [Respondent(str(i), answers={"q0" if i < 5 else "q1": 0}) for i in range(50)]
    survey = replace(camps(1, 2), respondents=tuple(people))
    assert Counter(map(survey.topic_of, sample_people(survey, people, 8, seed=0))) == {
        "topic 0": 4,
        "topic 1": 4,
    }
