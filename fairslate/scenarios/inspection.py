"""A summary of what was read from an input."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import Tally

#: The option that overrules each guess in `Source.detected`.
OVERRULED_BY = {
    "format": "--format",
    "encoding": "--encoding",
    "delimiter": "--delimiter",
    "sheet": "--sheet",
    "header row": "--header-row",
    "shape": "--shape",
    "participant column": "--participant-column",
    "statement column": "--statement-column",
    "statement columns": "--statement-column",
    "vote column": "--vote-column",
    "question column": "--question-column",
    "text columns": "--text-column",
    "attribute columns": "--attribute-column, --ignore-column",
    "ignored columns": "--attribute-column, --text-column",
    "questions": "--skip-question",
    "agree is": "--flip-votes",
    "scale": "--scale",
    "lowest approving rating": "--approving",
    "approving category": "--approving",
    "weights": "--unweighted, --weight-column",
    "fewest votes": "--min-votes",
}


@dataclass(frozen=True)
class Inspection:
    """Counts cover the candidates and the kept participants only."""

    scenario: Scenario

    @cached_property
    def candidates(self) -> list[tuple[Statement, Tally]]:
        return [(s, self.scenario.tally(column)) for column, s in enumerate(self.scenario.statements)]

    @property
    def votes(self) -> Tally:
        tallies = [tally for _, tally in self.candidates]
        return Tally(
            sum(t.agree for t in tallies), sum(t.disagree for t in tallies), sum(t.passed for t in tallies)
        )

    def set_aside(self, reason: str) -> list[Statement]:
        return [aside.statement for aside in self.scenario.set_aside if aside.reason == reason]

    def guesses(self) -> list[tuple[str, str, str]]:
        """What was detected, its value, and the option that overrules it."""
        return [
            (what, value, OVERRULED_BY.get(what, "")) for what, value in self.scenario.source.detected.items()
        ]

    def to_json(self) -> dict[str, Any]:
        scenario, source, ratings = self.scenario, self.scenario.source, self.scenario.ratings
        reasons = {r: [s.id for s in self.set_aside(r)] for r in ("moderated", "excluded", "too-new")}
        return {
            "participants": scenario.n,
            "statements": scenario.m,
            "votes": self.votes.to_json(),
            "support": {statement.id: tally.agree for statement, tally in self.candidates},
            "profile_statements": [statement.id for statement in self.set_aside("profile")],
            "left_out": {
                "participants": source.participants_left_out,
                "statements": sum(map(len, reasons.values())),
            },
            "notes": list(source.notes),
            "title": source.title,
            "texts": {statement.id: statement.text for statement in scenario.statements},
            "left_out_statements": {reason.replace("-", "_"): ids for reason, ids in reasons.items()},
            "attributes": [attribute.name for attribute in scenario.attributes],
            "answers": len(scenario.answers),
            "scale": ratings
            and {"lowest": ratings.lowest, "highest": ratings.highest, "approving": ratings.approving},
            "columns": list(map(asdict, source.columns)),
            "questions": [
                {
                    "id": each.id,
                    "wording": each.wording,
                    "kind": each.kind,
                    "answered": len(each.answered),
                    "statements": list(filter(None, each.statements)),
                }
                for each in scenario.questions
            ],
            "detected": {
                what: {"value": value, "option": option or None} for what, value, option in self.guesses()
            },
        }
