"""The key points of a survey's open questions, read by small local models where those can be had."""

import logging
from dataclasses import dataclass, field, replace

from fairslate.core import progress
from fairslate.core.errors import ModelError
from fairslate.core.persona import Answer
from fairslate.core.question import Question
from fairslate.core.scenario import Scenario
from fairslate.keypoints.finding import Method, find_themes
from fairslate.keypoints.question import QuestionThemes
from fairslate.keypoints.readers import open_readers
from fairslate.pipeline.options import RunOptions


@dataclass(frozen=True)
class WrittenAnswers:
    """Each open question's themes. `models` names what read them, unless only words were compared."""

    themes: dict[Question, QuestionThemes] = field(default_factory=dict)
    models: tuple[str, ...] = ()
    judged: bool = False


def read_written_answers(scenario: Scenario, options: RunOptions) -> WrittenAnswers:
    """The themes and key points of every open question. If a model cannot be fetched, it does without."""
    answers = {each: _answers_to(each, scenario) for each in scenario.questions if each.kind == "text"}
    if not answers:
        return WrittenAnswers()
    weights = scenario.weights
    method = Method(
        may_quote=scenario.source.may_quote,
        weights=None if weights is None else dict(zip(scenario.participants, weights.tolist(), strict=True)),
        seed=options.seed,
    )
    texts = [answer.text for each in answers.values() for answer in each]
    for judge in ("auto", None) if options.local_models else ():
        try:
            readers = open_readers(texts, scenario.embed or "auto", judge, options.model)
            found = _find_all(answers, replace(method, embed=readers.embed, judge=readers.judge), options)
            names = tuple(filter(None, (readers.embeddings_name, readers.judge_name)))
            return WrittenAnswers(found, names, readers.judge is not None)
        except ModelError as error:
            lack = str(error).split(". ")[0]
        if "embeddings" in lack or not judge:
            logging.getLogger("fairslate").warning(f"{lack}. Written answers are grouped by words alone.")
            break
        logging.getLogger("fairslate").warning(f"{lack}. Written answers get no sides.")
    return WrittenAnswers(_find_all(answers, method, options))


def _answers_to(question: Question, scenario: Scenario) -> list[Answer]:
    given = [each for each in scenario.answers if each.question == question.wording and not each.inferred]
    return given or [
        Answer(scenario.participants[person], question.options[question.answers[person]], question.wording)
        for person in question.answered.tolist()
    ]


def _find_all(
    answers: dict[Question, list[Answer]], method: Method, options: RunOptions
) -> dict[Question, QuestionThemes]:
    method = replace(method, proposal=options.proposal)
    return {
        question: find_themes(question.wording, theirs, method)
        for question, theirs in progress.track(answers.items(), "Reading the written answers")
    }
