"""A Hugging Face chat model, causal or sequence-to-sequence, run in this process in batches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from fairslate.models.cache import call_key
from fairslate.models.loading import load_model, require_extra, similar_lengths
from fairslate.models.request import Completion, Message, Request, prompt_tokens

BATCH_TOKENS = 3600
"""Bounds the attention cache, which for the default writer takes 0.4 MB a token."""
BATCH_ROWS = 16


def chat_text(tokenizer: Any, messages: Sequence[Message]) -> str:
    """The prompt in the model's own template, up to where its answer begins, with no thinking before it."""

    def rendered(turns: Sequence[Message]) -> str:
        plain = [asdict(turn) for turn in turns]
        return tokenizer.apply_chat_template(
            plain, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )

    first, *rest = messages
    text = ""
    with suppress(TemplateError):
        text = rendered(messages)
    # A template with no system role either refuses that turn or leaves it out.
    if first.role == "system" and rest and first.content not in text:
        text = rendered([Message("user", f"{first.content}\n\n{rest[0].content}"), *rest[1:]])
    text = text or rendered(messages)
    return f"{text}\n</think>\n\n" if text.rstrip().endswith("<think>") else text


class LocalChatModel:
    """Loads on the first call that the cache cannot answer.

    A request with choices takes one forward pass, and gets the model's own chances for them.
    """

    in_process = True

    def __init__(self, model: str) -> None:
        require_extra()
        self.name = model
        self.identity = f"local:{model}"

    def batches(self, requests: Sequence[Request]) -> Iterator[list[int]]:
        alike = defaultdict(list)
        for position, request in enumerate(requests):
            alike[bool(request.choices), request.max_tokens].append(position)
        for (choosing, cap), positions in sorted(alike.items()):
            lengths = [prompt_tokens(requests[i]) + (0 if choosing else cap) for i in positions]
            for batch in similar_lengths(lengths, BATCH_TOKENS, BATCH_ROWS):
                yield [positions[i] for i in batch]

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        import torch

        prompts = [self._encode(request) for request in requests]
        fitting = [i for i, request in enumerate(requests) if len(prompts[i]) <= self._room(request)]
        completions = [Completion(finish="too long")] * len(requests)
        if fitting:
            tokenizer, model = self._loaded
            inputs = tokenizer.pad({"input_ids": [prompts[i] for i in fitting]}, return_tensors="pt")
            asked = [requests[i] for i in fitting]
            answer = self._choose if all(map(self._first_tokens, asked)) else self._write
            with torch.inference_mode():
                for i, completion in zip(fitting, answer(asked, inputs.to(model.device)), strict=True):
                    completions[i] = completion
        return completions

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        model, tokenizer = load_model(self.name, "writer")
        tokenizer.padding_side = "right" if model.config.is_encoder_decoder else "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer, model

    def _room(self, request: Request) -> int:
        config = self._loaded[1].config
        # Models with relative positions, such as T5, state no limit.
        limit = getattr(config, "max_position_embeddings", None) or 2048
        return limit if config.is_encoder_decoder else limit - request.max_tokens

    def _encode(self, request: Request) -> list[int]:
        tokenizer, model = self._loaded
        if model.config.is_encoder_decoder:
            return tokenizer.encode(request.prompt)
        if not tokenizer.chat_template:
            return tokenizer.encode(f"{request.prompt}\n{request.opening}")
        return tokenizer.encode(
            chat_text(tokenizer, request.messages) + request.opening, add_special_tokens=False
        )

    def _first_tokens(self, request: Request) -> list[list[int]]:
        """The tokens that can start each choice and no other. Empty if some choice has none."""
        tokenizer = self._loaded[0]
        starts = []
        for choice in request.choices:
            spellings = {choice, f" {choice}"} | ({choice.lower()} if len(choice) > 1 else set())
            encoded = [tokenizer.encode(text, add_special_tokens=False) for text in spellings]
            starts.append(
                {tokens[0] for tokens in encoded if tokens and tokenizer.decode(tokens[:1]).strip()}
            )
        own = [sorted(token for token in mine if sum(token in s for s in starts) == 1) for mine in starts]
        return own if all(own) else []

    def _generate(self, inputs: Any, **options: Any) -> Any:
        tokenizer, model = self._loaded
        return model.generate(
            **inputs, do_sample=False, num_beams=1, pad_token_id=tokenizer.pad_token_id, **options
        )

    def _choose(self, requests: Sequence[Request], inputs: Any) -> Iterator[Completion]:
        logits = self._generate(
            inputs, max_new_tokens=1, output_logits=True, return_dict_in_generate=True
        ).logits
        for request, row, mask in zip(
            requests, logits[0].float().cpu(), inputs["attention_mask"], strict=True
        ):
            scores = row.new_tensor([row[tokens].logsumexp(0) for tokens in self._first_tokens(request)])
            picked = request.choices[int(self._sampled(scores, request, self._generator(request)).argmax())]
            top = tuple(zip(request.choices, scores.softmax(0).tolist(), strict=True))
            yield Completion(picked, "stop", top, int(mask.sum()), 1)

    def _write(self, requests: Sequence[Request], inputs: Any) -> Iterator[Completion]:
        tokenizer, model = self._loaded
        generators = [self._generator(request) for request in requests]

        def sample(_: Any, scores: Any) -> Any:
            for row, (request, generator) in enumerate(zip(requests, generators, strict=True)):
                scores[row] = self._sampled(scores[row].float().cpu(), request, generator)
            return scores

        paired = model.config.is_encoder_decoder
        output = self._generate(inputs, max_new_tokens=requests[0].max_tokens, logits_processor=[sample])
        ends = model.generation_config.eos_token_id
        ends = set(ends if isinstance(ends, list) else [ends])
        written = output[:, 1 if paired else inputs["input_ids"].shape[1] :].tolist()
        for request, tokens, mask in zip(requests, written, inputs["attention_mask"], strict=True):
            end = next((i for i, token in enumerate(tokens) if token in ends), len(tokens))
            text = ("" if paired else request.opening) + tokenizer.decode(
                tokens[:end], skip_special_tokens=True
            )
            yield Completion(text, "stop" if end < len(tokens) else "length", (), int(mask.sum()), end)

    def _generator(self, request: Request) -> Any:
        """Each request has its own random stream, whatever else is in its batch."""
        import torch

        return torch.Generator().manual_seed(int(call_key(self.identity, request)[:15], 16))

    @staticmethod
    def _sampled(scores: Any, request: Request, generator: Any) -> Any:
        """Scores whose maximum is a draw at the request's temperature (the Gumbel trick)."""
        import torch

        if request.temperature <= 0:
            return scores
        best, tokens = (scores / request.temperature).topk(min(50, len(scores)))
        chances = best.softmax(0)
        best[chances.cumsum(0) - chances > (request.top_p or 1.0)] = -torch.inf
        noise = -torch.empty(len(best)).exponential_(generator=generator).log()
        return torch.full_like(scores, -torch.inf).scatter_(0, tokens, best + noise)
