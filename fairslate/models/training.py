"""The one training loop: AdamW with a warm-up, which takes up again where it was interrupted."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.files import staged_file

SECONDS_BETWEEN_CHECKPOINTS = 90


@dataclass(frozen=True)
class Checkpoint:
    """A file that a training with the same `key` resumes from, and any other overwrites."""

    path: Path
    key: str


@dataclass(frozen=True)
class Progress:
    """The steps done and the seconds taken, earlier sittings included."""

    steps: int
    seconds: float


def training_steps(
    model: Any,
    batches: Sequence[Any],
    loss_of: Callable[[Any, int], Any],
    rate: float,
    warm_up: int,
    checkpoint: Checkpoint | None = None,
) -> Iterator[Progress]:
    """Train the weights that are not frozen. Yields once before the first step, and then after each."""
    import torch
    from transformers import get_linear_schedule_with_warmup

    trained = torch.nn.ParameterList(weights for weights in model.parameters() if weights.requires_grad)
    optimiser = torch.optim.AdamW(trained, lr=rate, weight_decay=0.01, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, warm_up, len(batches))
    parts = {"weights": trained, "optimiser": optimiser, "schedule": schedule}
    done = _restore(checkpoint, parts) if checkpoint else Progress(0, 0.0)
    yield done
    started = saved = time.perf_counter()
    for step, batch in enumerate(batches[done.steps :], start=done.steps + 1):
        loss = loss_of(batch, step)
        if not torch.isfinite(loss):
            raise InputError(f"Training diverged at a learning rate of {rate:g}. Lower [[--learning-rate]].")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        now = time.perf_counter()
        seconds = done.seconds + now - started
        if checkpoint and (now - saved >= SECONDS_BETWEEN_CHECKPOINTS or step == len(batches)):
            saved, state = now, {name: part.state_dict() for name, part in parts.items()}
            with staged_file(checkpoint.path) as scratch, scratch.open("wb") as file:
                torch.save({"key": checkpoint.key, "step": step, "seconds": seconds, **state}, file)
        yield Progress(step, seconds)


def _restore(checkpoint: Checkpoint, parts: dict[str, Any]) -> Progress:
    import torch

    try:
        saved = torch.load(checkpoint.path, map_location="cpu", weights_only=True)
    except Exception:  # Absent or damaged, in any of torch's ways: start afresh.
        saved = {}
    if saved.get("key") != checkpoint.key:
        return Progress(0, 0.0)
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return Progress(saved["step"], saved["seconds"])
