"""People's attributes and multiple-choice answers, for `fairslate predict`."""

from fairslate.scenarios.readers.respondents.load import read_respondents
from fairslate.scenarios.readers.respondents.questions import read_questions

__all__ = ["read_questions", "read_respondents"]
