"""Gathers respondents, whatever the file's form, and refuses what is repeated or unknown."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from fairslate.core.errors import InputError
from fairslate.core.questionnaire import Respondent, Survey
from fairslate.core.text import counted
from fairslate.scenarios.readers.question_file import QuestionEntry
from fairslate.scenarios.readers.tables import quote
from fairslate.scenarios.readers.vocabulary import spelling


class Roster:
    """A panel's member may appear once in each wave, and is then one respondent with all their answers."""

    def __init__(self, entries: Mapping[str, QuestionEntry] | None = None) -> None:
        self.entries = dict(entries or {})
        self.notes: list[str] = []
        self._people: dict[str, Respondent] = {}
        self._places: dict[tuple[str, str], str] = {}

    def add(self, person: Respondent, where: str, wave: str = "") -> None:
        if (person.id, wave) in self._places:
            raise InputError(
                f"{where}: the person {quote(person.id)} is repeated; they first appear at "
                f"{self._places[person.id, wave]}. Keep one of the two, or give each an id of its own."
            )
        self._places[person.id, wave] = where
        if earlier := self._people.get(person.id):
            split = (
                None
                if earlier.history is None or person.history is None
                else earlier.history + person.history
            )
            attributes, answers = (
                {**earlier.attributes, **person.attributes},
                {**earlier.answers, **person.answers},
            )
            person = replace(person, attributes=attributes, answers=answers, history=split)
        self._people[person.id] = person

    def set_topic(self, ids: Iterable[str], topic: str) -> None:
        """Give these questions a topic, unless they have one."""
        for id in ids:
            entry = self.entries[id]
            if topic and not entry.question.topic:
                self.entries[id] = replace(entry, question=replace(entry.question, topic=topic))

    def survey(self, name: str) -> Survey:
        if not self._people:
            raise InputError(f"{name} holds no respondents. It needs a row or a record for each person.")
        if again := len(self._places) - len(self._people):
            self.notes.append(
                f"{counted(again, 'record')} of people seen in an earlier wave were joined to their first."
            )
        questions = {id: entry.question for id, entry in self.entries.items()}
        return Survey(questions, tuple(_spelled_alike(self._people.values())), tuple(self.notes))


def _spelled_alike(people: Collection[Respondent]) -> Iterator[Respondent]:
    """Give every attribute value its commonest spelling, so that `female` and `Female` are one group."""
    counts = Counter(pair for person in people for pair in person.attributes.items())
    rarest_first = sorted(counts, key=lambda pair: (counts[pair], pair))
    usual = {(name, spelling(value)): value for name, value in rarest_first}
    for person in people:
        yield replace(
            person, attributes={n: usual[n, spelling(value)] for n, value in person.attributes.items()}
        )
