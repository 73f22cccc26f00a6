"""People's answers to multiple-choice questions as a scenario, in which each option is a statement."""

import numpy as np

from fairslate.core.persona import Attribute
from fairslate.core.question import NO_ANSWER, Question
from fairslate.core.questionnaire import Survey, is_no_opinion
from fairslate.core.scenario import Scenario, Source
from fairslate.core.statement import Statement
from fairslate.core.votes import AGREE, PASS, Votes
from fairslate.scenarios.readers.reading import RawInput


def options_as_statements(survey: Survey) -> RawInput:
    """Choosing an option agrees with it, and passes on the others. A refusal is no vote and no statement."""
    people = survey.respondents
    chosen = {id: np.full(len(people), NO_ANSWER, np.int16) for id in survey.questions}
    for position, person in enumerate(people):
        for id, choice in person.answers.items():
            chosen[id][position] = choice
    statements: list[Statement] = []
    questions, cast = [], [np.empty((3, 0), np.int32)]
    for id, asked in survey.questions.items():
        offered = [place for place, option in enumerate(asked.choices) if not is_no_opinion(option)]
        voters = np.flatnonzero(np.isin(chosen[id], offered))
        ids = [""] * len(asked.choices)
        for place in offered if len(voters) else ():
            votes = np.where(chosen[id][voters] == place, AGREE, PASS)
            cast.append(np.array([voters, np.full(len(voters), len(statements)), votes], np.int32))
            ids[place] = f"{id}-{place + 1}"
            text = f"{asked.text} [{asked.choices[place]}]"
            statements.append(Statement(ids[place], text, question=asked.text, seeded=True))
        questions.append(
            Question(id, asked.text, "choice", asked.choices, chosen[id], tuple(ids), ordered=asked.ordered)
        )
    names = dict.fromkeys(name for person in people for name in person.attributes)
    attributes = tuple(Attribute.of(name, (each.attributes.get(name) for each in people)) for name in names)
    facts = [Question(each.name, each.name, "fact", each.values, each.codes) for each in attributes]
    weights = np.array([person.weight for person in people])
    scenario = Scenario(
        tuple(person.id for person in people),
        tuple(statements),
        votes=Votes.of(len(people), len(statements), *np.concatenate(cast, axis=1)),
        attributes=attributes,
        source=Source(notes=survey.notes, detected={"format": "OpinionQA"}),
        weights=None if (weights == 1).all() else weights,
        questions=(*questions, *facts),
    )
    return RawInput(scenario, min_votes=0, weight_column="WEIGHT" * (scenario.weights is not None))
