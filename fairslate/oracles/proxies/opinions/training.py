"""A training loop that suits a CPU, and that takes up again where it was interrupted."""

from __future__ import annotations

import hashlib
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairslate.core import progress
from fairslate.core.errors import InputError
from fairslate.core.files import staged_file
from fairslate.oracles.proxies.opinions.networks import Network

SECONDS_BETWEEN_CHECKPOINTS = 90


@dataclass(frozen=True)
class Plan:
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


def train(network: Network, plan: Plan, checkpoint: Path) -> float:
    """AdamW with a warm-up, as in the paper. Returns the seconds taken, earlier sittings included.

    A `checkpoint` left by the same plan is resumed, and any other is overwritten.
    """
    import torch
    from transformers import get_linear_schedule_with_warmup

    model, batches = network.model, _batches(network, plan)
    # The word tables are nearly half of a small model's weights, and a survey has no new words to teach.
    for table in (model.get_input_embeddings(), model.get_output_embeddings()):
        table.requires_grad_(False)
    trained = torch.nn.ParameterList(weights for weights in model.parameters() if weights.requires_grad)
    optimiser = torch.optim.AdamW(trained, lr=plan.rate, weight_decay=0.01, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, min(100, len(batches) // 10), len(batches))
    parts = {"weights": trained, "optimiser": optimiser, "schedule": schedule}
    done, seconds = _restore(checkpoint, plan.key, parts)

    # Dropout is slow on a CPU, and a single pass has nothing to overfit.
    model.train(plan.epochs > 1)
    last = time.perf_counter()
    with progress.step("Training", len(batches)) as advance:
        advance(done)
        for step, rows in enumerate(batches[done:], start=done + 1):
            torch.manual_seed(plan.seed + step)
            loss = network.losses([prompt for prompt, _ in rows], [answer for _, answer in rows]).sum() / len(
                rows
            )
            if not torch.isfinite(loss):
                raise InputError(
                    f"Training diverged at a learning rate of {plan.rate:g}. Lower --learning-rate."
                )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            if (spent := time.perf_counter() - last) >= SECONDS_BETWEEN_CHECKPOINTS or step == len(batches):
                seconds, last = seconds + spent, last + spent
                state = {name: part.state_dict() for name, part in parts.items()}
                with staged_file(checkpoint) as scratch, scratch.open("wb") as file:
                    torch.save({"key": plan.key, "step": step, "seconds": seconds, **state}, file)
            advance(1)
    model.eval()
    return seconds


def _restore(checkpoint: Path, key: str, parts: dict[str, Any]) -> tuple[int, float]:
    import torch

    try:
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except Exception:  # Absent or damaged, in any of torch's ways: start afresh.
        return 0, 0.0
    if saved.get("key") != key:
        return 0, 0.0
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return saved["step"], saved["seconds"]


def _batches(network: Network, plan: Plan) -> list[list[tuple[list[int], list[int]]]]:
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
