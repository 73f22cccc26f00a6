"""Run a method over comparisons: have a teacher label the training texts, train, judge and save."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fairslate.core.errors import InputError, ModelError
from fairslate.core.text import counted
from fairslate.models.estimate import CostEstimate
from fairslate.preferences.comparison import Comparison, Examples, Judgement
from fairslate.preferences.methods import MethodPlan
from fairslate.preferences.screening import judge_all, screen
from fairslate.preferences.splits import FoldPlan, make_plan
from fairslate.preferences.trained import TrainedModel, check_model_folder


@dataclass(frozen=True)
class JudgedText:
    """The comparisons that were asked, in the input's order, and the judgement on each."""

    comparisons: tuple[Comparison, ...]
    judgements: tuple[Judgement, ...]
    trained_on: str | None
    folds: int | None
    kept_out: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    """`train` may be unlabelled if there is a `teacher`, whose answers then replace any labels."""

    rows: Sequence[Comparison]
    recipe: MethodPlan
    train: Examples | None = None
    teacher: MethodPlan | None = None
    teacher_name: str = ""
    folds: int | None = None
    sample: int | None = None
    save_model: Path | None = None

    def __post_init__(self) -> None:
        faults = [judgement.note for judgement in map(screen, self.rows) if judgement and judgement.failure]
        if faults and len(faults) == len(self.rows):
            raise InputError(f"No row has two options to compare. Row {self.rows[0].id}: {faults[0]}")
        if self.teacher and not self.train:
            raise InputError("[[--teacher]] labels the texts of a training file. Give one with [[--train]].")
        if self.train and not self.teacher and not any(row.label for row in self.train.rows):
            raise InputError(
                f"{self.train.origin} has no labels. Name their column with [[--label-column]], or have a "
                "language model label the texts with [[--teacher]] few-shot and [[--llm]]."
            )
        if self.save_model is not None:
            if len(self.recipe.parts) > 1 or not self.recipe.trains:
                raise InputError(
                    "[[--save-model]] saves what [[--method linear]] or [[--method]] encoder has trained."
                )
            check_model_folder(self.save_model)

    def estimate(self) -> CostEstimate:
        """What `run` would ask of a language model."""
        total = CostEstimate()
        if self.teacher and self.train:
            total += self.teacher.estimate(self.train.rows, _with_labels(self.train))
        for split in self._plan(self.train).splits:
            total += self.recipe.estimate([self.rows[index] for index in split.asked], split.examples)
        return replace(total, samples=tuple(dict.fromkeys(total.samples))[:3])

    def run(self) -> JudgedText:
        self._plan(self.train)  # Refuse options that clash before a teacher is paid.
        train, notes = self._taught() if self.teacher else (self.train, [])
        plan = self._plan(train)
        judged: dict[int, Judgement] = {}
        for split in plan.splits:
            comparer = self.recipe.build(split.examples)
            # Saved first, so that an hour's training is not lost if judging is interrupted.
            if len(plan.splits) == 1:
                self._save(comparer)
            answers = judge_all(self.recipe.asking(comparer), [self.rows[index] for index in split.asked])
            judged.update(zip(split.asked, answers, strict=True))
        if len(plan.splits) > 1 and self.save_model is not None:
            labelled = tuple(row for row in self.rows if row.label)
            self._save(self.recipe.build(Examples(labelled, counted(len(labelled), "labelled row"))))
        order = sorted(judged)
        return JudgedText(
            tuple(self.rows[index] for index in order),
            tuple(judged[index] for index in order),
            plan.trained_on or (comparer.trained_on if isinstance(comparer, TrainedModel) else None),
            len(plan.splits) if len(plan.splits) > 1 else None,
            tuple(self.rows[index].id for index in plan.kept_out),
            (*notes, *plan.notes),
        )

    def _plan(self, train: Examples | None) -> FoldPlan:
        return make_plan(self.rows, self.recipe, train, self.folds, self.sample)

    def _save(self, comparer: object) -> None:
        if self.save_model is not None and isinstance(comparer, TrainedModel):
            comparer.save(self.save_model)

    def _taught(self) -> tuple[Examples, list[str]]:
        """The training texts with the teacher's labels. A text that it could not label is left out."""
        assert self.teacher and self.train
        teacher = self.teacher.asking(self.teacher.build(_with_labels(self.train)))
        answers = judge_all(teacher, self.train.rows)
        rows = tuple(
            replace(row, label=answer.preference)
            for row, answer in zip(self.train.rows, answers, strict=True)
            if answer.preference is not None
        )
        if not rows:
            raise ModelError(f"{self.teacher_name} labelled none of the training texts. {answers[0].note}")
        lost = len(answers) - len(rows)
        notes = [f"Left out of training, for want of an answer from the teacher: {counted(lost, 'row')}."]
        return Examples(rows, f"{self.train.origin}, labelled by {self.teacher_name}"), notes if lost else []


def _with_labels(examples: Examples) -> Examples | None:
    return examples if any(row.label for row in examples.rows) else None
