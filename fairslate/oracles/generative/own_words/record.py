"""What the judge did in a run with no writer, for result.json, the report and the run's folder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from fairslate.core.files import write_csv, write_text
from fairslate.core.pool import Pool
from fairslate.core.statement import Statement
from fairslate.models import Ledger
from fairslate.oracles.generative.own_words.judging import BASES, Judgements, JudgingPlan


@dataclass(frozen=True, eq=False)
class OwnWordsRecord:
    judge: str
    plan: JudgingPlan
    judged: Judgements
    pool: Pool
    ledger: Ledger
    writer: None = None

    def asked_about(self, statement: Statement) -> int:
        return int((self.judged.basis[self.pool.columns[statement.id]] == 0).sum())

    @property
    def notes(self) -> Sequence[str]:
        """What a reader must know before trusting the slate."""
        notes = [
            f"For {test.people:,} people, approvals were {test.basis}, and on held-out judgements that "
            "did no better than treating everyone alike. Their places in the groups mean little."
            for test in self.judged.tests
            if not test.passed
        ]
        if self.judged.missing:
            notes.append(f"The judge left {self.judged.missing:,} questions unanswered. Those were inferred.")
        return notes

    def to_json(self) -> dict[str, Any]:
        return {
            "writer": None,
            "judge": self.judge,
            "population": self.plan.n,
            "candidates": self.plan.candidates,
            "panel": self.plan.panel,
            "asked": self.plan.asked,
            "proxy_questions": int((self.judged.basis == 0).sum()) + self.judged.missing,
            "inference": [asdict(test) for test in self.judged.tests],
            "usage": asdict(self.ledger.usage),
            "notes": list(self.notes),
            "statements": [
                {
                    "id": each.id,
                    "text": each.text,
                    "sources": list(each.sources),
                    "asked": self.asked_about(each),
                }
                for each in self.pool.statements
            ],
        }

    def save(self, folder: Path) -> None:
        write_text(folder / "transcript.jsonl", self.ledger.transcript())
        rows = (
            (statement.id, who, round(chance, 3), BASES[code])
            for statement, chances, codes in zip(
                self.pool.statements, self.judged.chances, self.judged.basis, strict=True
            )
            for who, chance, code in zip(
                self.pool.participants, chances.tolist(), codes.tolist(), strict=True
            )
        )
        write_csv(folder / "predictions.csv", ("statement", "participant", "chance", "basis"), rows)
