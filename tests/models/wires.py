"""Each provider's wire format, as its library's source has it."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.scripted_server import Answer, Failure


def raw(status, body, **headers):
    return Failure(status, raw=json.dumps(body) + "\n", headers=headers)


@dataclass(frozen=True)
class Wire:
    """`reply` takes a text and a reason from `endings`, and `error` a status and a message."""

    llm: str
    key: str
    reply: Callable
    error: Callable
    cap: Callable
    endings: tuple = ("stop", "length", "content_filter")
    root: str = ""


def anthropic_reply(text, reason):
    content, usage = [{"type": "text", "text": text}], {"input_tokens": 7, "output_tokens": 2}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m"}
    return raw(200, {**message, "content": content, "stop_reason": reason, "usage": usage})


def gemini_reply(text, reason):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": reason}
    usage = {"promptTokenCount": 7, "candidatesTokenCount": 2, "totalTokenCount": 9}
    return raw(200, {"candidates": [candidate], "usageMetadata": usage})


def ollama_reply(text, reason):
    end = {"done": bool(reason), "done_reason": reason, "prompt_eval_count": 7, "eval_count": 2}
    return raw(200, {"model": "m", "message": {"role": "assistant", "content": text}, **end})


def bedrock_reply(text, reason):
    output = {"message": {"role": "assistant", "content": [{"text": text}]}}
    usage = {"inputTokens": 7, "outputTokens": 2, "totalTokens": 9}
    return raw(200, {"output": output, "stopReason": reason, "usage": usage, "metrics": {"latencyMs": 1}})


def bedrock_error(status, message):
    kinds = {400: "Validation", 401: "UnrecognizedClient", 403: "AccessDenied", 429: "Throttling"}
    return raw(
        status,
        {"message": message},
        **{"x-amzn-ErrorType": f"{kinds.get(status, 'InternalServer')}Exception"},
    )


def chat_reply(text, reason):
    return Answer(text, finish=reason)


def coded_error(status, message):
    return raw(status, {"error": {"code": status, "message": message}})


WIRES = {
    "openai": Wire(
        "openai:m", "OPENAI_API_KEY", chat_reply, Failure, lambda b: b["max_completion_tokens"], root="/v1"
    ),
    "azure": Wire(
        "azure_openai:m", "AZURE_OPENAI_API_KEY", chat_reply, Failure, lambda b: b["max_completion_tokens"]
    ),
    "anthropic": Wire(
        "anthropic:m",
        "ANTHROPIC_API_KEY",
        anthropic_reply,
        lambda status, message: raw(
            status, {"type": "error", "error": {"type": "api_error", "message": message}}
        ),
        lambda body: body["max_tokens"],
        ("end_turn", "max_tokens", "refusal"),
    ),
    "gemini": Wire(
        "google_genai:m",
        "GOOGLE_API_KEY",
        gemini_reply,
        coded_error,
        lambda body: body["generationConfig"]["maxOutputTokens"],
        ("STOP", "MAX_TOKENS", "SAFETY"),
    ),
    "ollama": Wire(
        "ollama:llama3.1:8b",
        "OLLAMA_API_KEY",
        ollama_reply,
        lambda status, message: raw(status, {"error": message}),
        lambda body: body["options"]["num_predict"],
        ("stop", "length", None),
    ),
    "openrouter": Wire(
        "openrouter:a/m", "OPENROUTER_API_KEY", chat_reply, coded_error, lambda b: b["max_tokens"], root="/v1"
    ),
    "bedrock": Wire(
        "bedrock_converse:amazon.nova-lite-v1:0",
        "AWS_ACCESS_KEY_ID",
        bedrock_reply,
        bedrock_error,
        lambda body: body["inferenceConfig"]["maxTokens"],
        ("end_turn", "max_tokens", "guardrail_intervened"),
    ),
}
