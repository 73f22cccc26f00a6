"""The torch side of fine-tuning. torch is imported only when it is used."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairslate.models.loading import load_model

MAX_TOKENS = 1024
_ANSWER_TOKENS = 96
_IGNORED = -100


class Network:
    """A sequence-to-sequence or causal model that continues a prompt with the words of an answer."""

    def __init__(self, source: str) -> None:
        self.model, self.tokenizer = load_model(source, "writer", trainable=True)
        self.causal = not self.model.config.is_encoder_decoder
        window = min(MAX_TOKENS, getattr(self.model.config, "max_position_embeddings", None) or MAX_TOKENS)
        self._answer_room = min(_ANSWER_TOKENS, window // 4)
        self._prompt_room = window - self._answer_room * self.causal

    def fits(self, prompt: str) -> bool:
        return len(self.tokenizer(prompt, verbose=False)["input_ids"]) <= self._prompt_room

    def log_chances(self, prompt: str, answers: Sequence[str]) -> list[float]:
        """For each answer, the log of the chance that the model writes exactly that."""
        import torch

        with torch.inference_mode():
            return (
                -self.losses([self.prompt_tokens(prompt)], [self.answer_tokens(a) for a in answers]).sum(1)
            ).tolist()

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def prompt_tokens(self, text: str) -> list[int]:
        return self.tokenizer(text, verbose=False)["input_ids"][-self._prompt_room :]

    def answer_tokens(self, text: str) -> list[int]:
        words = self.tokenizer(" " * self.causal + text, add_special_tokens=False)["input_ids"]
        return [*words[: self._answer_room - 1], self.tokenizer.eos_token_id]

    def losses(self, prompts: list[list[int]], answers: list[list[int]]) -> Any:
        """The loss of each token of each answer. One prompt may serve all the answers."""
        import torch

        labels, _ = self._padded(answers, _IGNORED)
        if self.causal:
            prompts = prompts * (len(answers) // len(prompts))
            tokens, mask = self._padded([p + a for p, a in zip(prompts, answers, strict=True)], 0)
            # The output layer is the largest, so it runs only from the end of the shortest prompt.
            first = min(map(len, prompts)) - 1
            logits = self.model(tokens, attention_mask=mask, logits_to_keep=tokens.shape[1] - first).logits
            logits = logits[:, first - tokens.shape[1] :]
            starts = torch.tensor([len(p) - 1 - first for p in prompts], device=tokens.device)
            at = (starts[:, None] + torch.arange(labels.shape[1], device=tokens.device)).clamp(
                max=logits.shape[1] - 1
            )
            logits = logits[torch.arange(len(answers))[:, None], at]
        else:
            tokens, mask = self._padded(prompts, self.tokenizer.pad_token_id)
            states = self.model.get_encoder()(input_ids=tokens, attention_mask=mask).last_hidden_state
            logits = self.model(
                encoder_outputs=(states.expand(len(answers), -1, -1),),
                attention_mask=mask.expand(len(answers), -1),
                labels=labels,
                use_cache=False,
            ).logits
        losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
        return losses.view(labels.shape)

    def _padded(self, rows: list[list[int]], filler: int) -> tuple[Any, Any]:
        import torch

        width, device = max(map(len, rows)), self.model.device
        tokens = torch.tensor([row + [filler] * (width - len(row)) for row in rows], device=device)
        return tokens, torch.tensor(
            [[1] * len(row) + [0] * (width - len(row)) for row in rows], device=device
        )
