"""Votes on statements, seen as answers to multiple-choice questions."""

from __future__ import annotations

from fairslate.core.persona import Persona
from fairslate.core.questionnaire import Case, PastAnswer, Respondent, Survey, SurveyQuestion
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE

VOTES = ("Agree", "Pass", "Disagree")


def vote_question(statement: Statement, topic: str = "") -> SurveyQuestion:
    return SurveyQuestion(statement.id, statement.text or f"Statement {statement.id}", VOTES, topic)


def survey_of(scenario: Scenario, *, keep_ratings: bool = True) -> Survey:
    """Each candidate statement as a question. Ratings are its choices, unless they are cut down to votes."""
    ratings = scenario.ratings if keep_ratings else None
    topic = scenario.source.title
    questions = {statement.id: vote_question(statement, topic) for statement in scenario.statements}
    if ratings:
        scale = tuple(str(rating) for rating in range(ratings.lowest, ratings.highest + 1))
        ask = f"Rate this from {ratings.lowest} (worst) to {ratings.highest} (best): "
        questions = {
            id: SurveyQuestion(id, ask + question.text, scale, topic) for id, question in questions.items()
        }
    respondents = []
    for position in range(scenario.n):
        persona = scenario.persona(position)
        answers = {
            past.statement.id: past.rating - ratings.lowest
            if ratings and past.rating is not None
            else AGREE - past.vote
            for past in persona.opinions
        }
        respondents.append(Respondent(persona.participant, persona.attributes, answers))
    return Survey(questions, tuple(respondents), scenario.source.notes)


def vote_case(persona: Persona, statement: Statement, topic: str = "") -> Case:
    """Would this person agree? Their history is their votes and whatever they wrote."""
    history = {
        past.statement.id: PastAnswer(vote_question(past.statement, topic), AGREE - past.vote)
        for past in persona.opinions
    }
    words = [
        ("A statement that they wrote", own.text)
        for own in persona.authored
        if own.id not in {*history, statement.id}
    ]
    words += [
        (
            "Inferred from their words" if answer.inferred else answer.question or "In their own words",
            answer.text,
        )
        for answer in persona.answers
    ]
    history.pop(statement.id, None)
    written = [
        PastAnswer(SurveyQuestion(f"words {n}", asked, (text,)), 0) for n, (asked, text) in enumerate(words)
    ]
    attributes = tuple(persona.attributes.items())
    return Case(
        persona.participant, attributes, (*history.values(), *written), vote_question(statement, topic)
    )
