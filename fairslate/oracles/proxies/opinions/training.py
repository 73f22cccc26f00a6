"""Teach a network people's answers, in a way that suits a CPU."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairslate.core import progress
from fairslate.models.training import Checkpoint, training_steps
from fairslate.oracles.proxies.opinions.networks import Network


@dataclass(frozen=True)
class TrainingPlan:
    """What decides a training's outcome. `start` identifies the weights that it starts from."""

    start: str
    pairs: Sequence[tuple[str, str]]
    epochs: int
    batch: int
    rate: float
    seed: int

    @property
    def key(self) -> str:
        return hashlib.sha256(ascii(self).encode()).hexdigest()


def train(network: Network, plan: TrainingPlan, checkpoint: Path) -> float:
    """AdamW with a warm-up, as in the paper. Returns the seconds taken, earlier sittings included.

    A `checkpoint` left by the same plan is resumed, and any other is overwritten.
    """
    import torch

    model, batches = network.model, _batches(network, plan)
    # The word tables are nearly half of a small model's weights, and a survey has no new words to teach.
    for table in (model.get_input_embeddings(), model.get_output_embeddings()):
        table.requires_grad_(False)

    def loss_of(rows: list[tuple[list[int], list[int]]], step: int) -> Any:
        torch.manual_seed(plan.seed + step)
        return network.losses([prompt for prompt, _ in rows], [answer for _, answer in rows]).sum() / len(
            rows
        )

    # Dropout is slow on a CPU, and a single pass has nothing to overfit.
    model.train(plan.epochs > 1)
    warm_up, shown = min(100, len(batches) // 10), 0
    with progress.step("Training", len(batches)) as advance:
        for done in training_steps(
            model, batches, loss_of, plan.rate, warm_up, Checkpoint(checkpoint, plan.key)
        ):
            advance(done.steps - shown)
            shown = done.steps
    model.eval()
    return done.seconds


def _batches(network: Network, plan: TrainingPlan) -> list[list[tuple[list[int], list[int]]]]:
    """Examples of a like length go together, which spares padding."""
    encoded = [
        (network.prompt_tokens(prompt), network.answer_tokens(answer)) for prompt, answer in plan.pairs
    ]
    rng, batches = random.Random(plan.seed), []
    for _ in range(plan.epochs):
        rows = sorted(encoded, key=lambda pair: len(pair[0]) * rng.uniform(0.95, 1.05))
        epoch = [rows[start : start + plan.batch] for start in range(0, len(rows), plan.batch)]
        batches += rng.sample(epoch, len(epoch))
    return batches
