"""Decide what a method learns from and what it is asked, so that it is never scored on what it was shown."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairslate.core.errors import InputError
from fairslate.core.text import counted
from fairslate.preferences.comparison import Comparison, Examples
from fairslate.preferences.methods import MethodPlan
from fairslate.preferences.prompting import choose_examples
from fairslate.preferences.starter import ORIGIN

FOLDS = 5
#: With fewer labels than this, the built-in examples teach more than the input's own.
ENOUGH_LABELS = 100


@dataclass(frozen=True)
class Split:
    """A method learns from `examples` (the built-in ones if None), and answers the rows in `asked`."""

    examples: Examples | None
    asked: tuple[int, ...]


@dataclass(frozen=True)
class FoldPlan:
    """`kept_out` are the positions of rows that serve as few-shot examples, or share a text with one."""

    splits: tuple[Split, ...]
    trained_on: str | None
    kept_out: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def assign_folds(texts: Sequence[str], folds: int, seed: int) -> list[int]:
    """A fold for each text. Rows with one text, such as a post about three colleges, share a fold."""
    keys = list(map(text_key, texts))
    distinct = sorted(set(keys))
    if not 2 <= folds <= len(distinct):
        raise InputError(
            f"[[--folds]] must be from 2 to the number of different texts ({len(distinct):,}), not {folds}."
        )
    fold_of = dict(zip(distinct, np.random.default_rng(seed).permutation(len(distinct)) % folds, strict=True))
    return [int(fold_of[key]) for key in keys]


def make_plan(
    rows: Sequence[Comparison],
    recipe: MethodPlan,
    train: Examples | None,
    folds: int | None,
    sample: int | None,
) -> FoldPlan:
    labelled = tuple(row for row in rows if row.label is not None)
    learns = recipe.trains or recipe.shows_examples
    if (train or folds is not None) and not learns:
        raise InputError(
            "This method learns from no examples. Drop [[--train]] and [[--folds]], or choose another."
        )
    if folds is not None and (train or not labelled):
        raise InputError(
            "[[--folds]] cross-validates on the input's own labels, so it needs them and no [[--train]]."
        )
    if sample is not None and sample < 1:
        raise InputError(f"[[--sample]] must be 1 or more, not {sample}.")
    # Five rounds of fine-tuning take hours, so the encoder cross-validates only when asked to.
    if folds is None and not train and recipe.trains and "encoder" not in recipe.parts:
        folds = FOLDS if len({text_key(row.text) for row in labelled}) >= ENOUGH_LABELS else None
    if folds is not None:
        return _cross_validation(rows, folds, sample, recipe.settings.seed)

    own = not train and not recipe.trains and recipe.shows_examples and bool(labelled)
    examples = Examples(labelled, "examples from the input") if own else train
    shown = choose_examples(examples.rows) if examples and recipe.shows_examples else ()
    texts = {text_key(row.text) for row in shown}
    kept_out = tuple(i for i, row in enumerate(rows) if text_key(row.text) in texts)
    if kept_out and len(kept_out) == len(rows):
        if not own:
            raise InputError("Every text in the input is one of the few-shot examples. Give other texts.")
        examples, kept_out = None, ()
    asked = _sample(sorted(set(range(len(rows))) - set(kept_out)), sample, recipe.settings.seed)
    notes = []
    if kept_out:
        notes.append(
            f"Kept out of the test, for having a few-shot example's text: {counted(len(kept_out), 'row')}."
        )
    if train and recipe.trains:
        seen = {text_key(row.text) for row in train.rows}
        if overlap := sum(rows[i].label is not None and text_key(rows[i].text) in seen for i in asked):
            notes.append(f"Scored, though the training file has the same text: {counted(overlap, 'row')}.")
    trained_on = (examples.origin if examples else ORIGIN) if learns else None
    return FoldPlan((Split(examples, asked),), trained_on, kept_out, tuple(notes))


def _cross_validation(rows: Sequence[Comparison], folds: int, sample: int | None, seed: int) -> FoldPlan:
    fold_of = assign_folds([row.text for row in rows], folds, seed)
    asked = _sample(range(len(rows)), sample, seed)
    origin = f"the input's other folds ({folds}-fold cross-validation, with no text on both sides)"
    splits = tuple(
        Split(
            Examples(tuple(r for r, f in zip(rows, fold_of, strict=True) if f != fold and r.label), origin),
            tuple(index for index in asked if fold_of[index] == fold),
        )
        for fold in range(folds)
    )
    return FoldPlan(splits, origin)


def _sample(positions: Sequence[int], sample: int | None, seed: int) -> tuple[int, ...]:
    if sample is None:
        return tuple(positions)
    return tuple(sorted(np.random.default_rng(seed).permutation(positions)[:sample].tolist()))
