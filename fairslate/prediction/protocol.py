"""The paper's protocol: a fifth of each person's answers is history, and up to 15 others are the test."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fairslate.core.questionnaire import Case, PastAnswer, Respondent, Survey, SurveyQuestion
from fairslate.oracles.proxies.opinions.seeding import stream

HISTORY_SHARE = 0.2
TEST_QUESTIONS = 15


@dataclass(frozen=True)
class HiddenAnswer:
    """A case, with the answer that the method must not see (None where nobody knows it)."""

    case: Case
    truth: int | None
    seed: int
    #: The person's survey weight.
    weight: float = 1.0


def case_for(
    survey: Survey, person: Respondent, history: Sequence[str], questions: Sequence[SurveyQuestion]
) -> list[Case]:
    attributes = tuple(person.attributes.items())
    past = tuple(PastAnswer(survey.questions[id], person.answers[id]) for id in history)
    return [Case(person.id, attributes, past, question) for question in questions]


def hold_out(
    survey: Survey,
    people: Sequence[Respondent],
    *,
    seed: int,
    history: int | None = None,
    max_questions: int = TEST_QUESTIONS,
) -> list[HiddenAnswer]:
    """Split each person's answers into history and test questions.

    A person's split depends only on the seed, their id and which questions they answered. An input's
    own split is kept unless `history` is given. One answer is always left to test.
    """
    trials = []
    for person in people:
        order = sorted(person.answers)
        stream(seed, "split", person.id).shuffle(order)
        if history is None and person.history is not None:
            given = set(person.history)
            past, rest = [id for id in order if id in given], [id for id in order if id not in given]
        else:
            wanted = round(HISTORY_SHARE * len(order)) if history is None else history
            shown = max(min(wanted, len(order) - 1), 0)
            # Tests come from the far end, so that runs with different histories share them.
            past, rest = order[:shown], order[shown:][::-1]
        cases = case_for(survey, person, past, [survey.questions[id] for id in rest[:max_questions]])
        trials += [
            HiddenAnswer(case, person.answers[case.question.id], seed, person.weight) for case in cases
        ]
    return trials


def ask(
    survey: Survey,
    people: Sequence[Respondent],
    questions: Sequence[SurveyQuestion],
    *,
    seed: int,
    history: int | None = None,
) -> list[HiddenAnswer]:
    """Put questions to everyone who has not answered them, with all their answers as history."""
    trials = []
    for person in people:
        past = sorted(person.answers)
        stream(seed, "split", person.id).shuffle(past)
        unanswered = [question for question in questions if question.id not in person.answers]
        trials += [
            HiddenAnswer(case, None, seed) for case in case_for(survey, person, past[:history], unanswered)
        ]
    return trials


def sample_people(
    survey: Survey, people: Sequence[Respondent], count: int | None, *, seed: int
) -> list[Respondent]:
    """`count` people at random, spread evenly over the topics as in the paper; everyone for None."""
    if count is None or count >= len(people):
        return list(people)
    shuffled = sorted(people, key=lambda person: person.id)
    stream(seed, "people").shuffle(shuffled)
    taken: defaultdict[str, int] = defaultdict(int)
    turn = {}
    for person in shuffled:
        topic = survey.topic_of(person)
        turn[person.id] = taken[topic]
        taken[topic] += 1
    chosen = {person.id for person in sorted(shuffled, key=lambda person: turn[person.id])[:count]}
    return [person for person in people if person.id in chosen]
