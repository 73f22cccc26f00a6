"""What `compare` found, as Python objects, as JSON and as files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairslate.core.text import counted
from fairslate.models.budget import Ledger
from fairslate.preferences import scores as measures
from fairslate.preferences.comparison import CLASSES, Preference
from fairslate.preferences.reading import JudgedText
from fairslate.preferences.starter import ORIGIN

if TYPE_CHECKING:
    from fairslate.preferences.group import GroupPreferences

FORMAT = 1


@dataclass(frozen=True, repr=False)
class ComparisonResult:
    """The answers, their scores where labels are known, and the `group` where options were listed."""

    source: str
    method: str
    seed: int
    reading: JudgedText
    ledger: Ledger
    model: str | None = None
    group: GroupPreferences | None = None
    input_notes: tuple[str, ...] = ()
    #: Writes the folder. The API hands it over, so that a result knows nothing of reports.
    writer: Callable[..., Any] = field(kw_only=True, repr=False, compare=False)

    def __repr__(self) -> str:
        scored = "" if self.scores is None else f", macro F1 {self.scores.macro_f1:.3f}"
        return f"<ComparisonResult {self.method}: {counted(len(self.preferences), 'comparison')}{scored}>"

    @property
    def preferences(self) -> list[Preference | None]:
        """For each comparison that was asked: "a", "b", "equal", "none", or None for no answer."""
        return [judgement.preference for judgement in self.reading.judgements]

    @property
    def macro_f1(self) -> float | None:
        return None if self.scores is None else self.scores.macro_f1

    @property
    def micro_f1(self) -> float | None:
        return None if self.scores is None else self.scores.micro_f1

    @cached_property
    def answered(self) -> list[measures.Answered]:
        return list(zip(self.reading.comparisons, self.reading.judgements, strict=True))

    @cached_property
    def _scored(self) -> list[measures.Answered]:
        return [(row, answer) for row, answer in self.answered if row.label and answer.failure != "invalid"]

    @cached_property
    def scores(self) -> measures.Scores | None:
        """In the paper's three classes."""
        return measures.score(self._scored) if self._scored else None

    @cached_property
    def four_class(self) -> measures.Scores | None:
        """With "equal" as a class of its own, if the labels have it."""
        has_equal = any(row.label is Preference.EQUAL for row, _ in self._scored)
        return measures.score(self._scored, CLASSES) if has_equal else None

    @cached_property
    def by_length(self) -> list[measures.LengthBand]:
        return measures.by_length(self._scored)

    @cached_property
    def position_bias(self) -> measures.PositionBias | None:
        return measures.position_bias(self.reading.judgements)

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many comparisons got each answer, and how many got none for each reason."""
        found = Counter(str(j.preference or j.failure or "unreadable") for j in self.reading.judgements)
        kinds = (*(label.value for label in CLASSES), "unreadable", "too long", "invalid")
        return {kind.replace(" ", "_"): found[kind] for kind in kinds}

    @property
    def retries(self) -> int:
        return sum(judgement.retries for judgement in self.reading.judgements)

    @property
    def effort(self) -> list[str]:
        """Position bias, retries and tokens, in sentences."""
        lines = []
        if (bias := self.position_bias) and bias.consistent is not None:
            line = f"Position bias: {bias.consistent:.0%} of {bias.n:,} answers were the same in both orders."
            if bias.first_share is not None:
                line += f" The first listed won {bias.first_share:.0%} of the time (50% is no bias)."
            lines.append(line)
        if self.model is not None:
            usage = self.ledger.usage
            lines.append(
                f"{counted(usage.model_calls, 'model call')} and {usage.cached_calls:,} from the cache; "
                f"{counted(self.retries, 'retry', 'retries')} for format; "
                f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out."
            )
        return lines

    @cached_property
    def notes(self) -> list[str]:
        """What a reader should know: about the input, the training, and each kind of row with a remark."""
        remarks: dict[str, list[str]] = {}
        for row, answer in self.answered:
            if answer.note:
                unnamed = "never names" in answer.note
                remark = "The text never names one of the options, or both." if unnamed else answer.note
                remarks.setdefault(remark, []).append(row.id)
        kind = "participant" if self.group else "row"
        notes = [*self.input_notes, *self.reading.notes]
        notes += [
            f"{remark} ({len(ids):,} in all; first at {kind} {ids[0]})" for remark, ids in remarks.items()
        ]
        if self.reading.trained_on == ORIGIN and self.model is None:
            notes.append("The built-in examples teach only plain English. Try --train, or --method few-shot.")
        return notes

    def to_json(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            return None if value is None else asdict(value)

        return {
            "format": FORMAT,
            "method": self.method,
            "model": self.model,
            "trained_on": self.reading.trained_on,
            "folds": self.reading.folds,
            "seed": self.seed,
            "n": len(self.answered),
            "counts": self.counts,
            "macro_f1": self.macro_f1,
            "micro_f1": self.micro_f1,
            "three_class": plain(self.scores),
            "four_class": plain(self.four_class),
            "by_length": list(map(asdict, self.by_length)),
            "position_bias": plain(self.position_bias),
            "kept_out": list(self.reading.kept_out),
            "retries": self.retries,
            "summarised": sum(judgement.summarised for judgement in self.reading.judgements),
            "usage": asdict(self.ledger.usage),
            "group": self.group and self.group.to_json(),
            "predictions": [
                {
                    "id": row.id,
                    "a": row.a.name,
                    "b": row.b.name,
                    "preference": answer.preference,
                    "note": answer.note,
                }
                for row, answer in self.answered
            ],
            "notes": self.notes,
        }

    def save(self, folder: str | Path) -> None:
        """Write `result.json`, `report.html`, the tables and the figures, all or none."""
        self.writer(self, Path(folder))
