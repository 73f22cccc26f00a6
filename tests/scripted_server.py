"""An OpenAI-compatible server on loopback whose replies a test scripts. It tests plumbing, not accuracy.

    with ScriptedServer(lambda call: "Yes") as server:
        client = connect(server.settings())

A script takes a `Call` and returns text, an `Answer` or a `Failure`. A list is played in order, and its
last entry repeats.
"""

import json
import math
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fairslate.models import ModelSettings, estimate_tokens

MODEL = "openai:scripted"


@dataclass(frozen=True)
class Call:
    body: dict
    headers: dict
    number: int
    path: str = ""

    @property
    def messages(self):
        """In OpenAI's form, though Gemini and Bedrock send a turn's text in parts."""
        turns = self.body.get("messages") or self.body["contents"]
        parts = [turn.get("content", turn.get("parts")) for turn in turns]
        texts = [each if isinstance(each, str) else "".join(part["text"] for part in each) for each in parts]
        return [{**turn, "content": text} for turn, text in zip(turns, texts, strict=True)]

    @property
    def prompt(self):
        return "\n\n".join(message["content"] for message in self.messages)

    @property
    def last(self):
        return self.messages[-1]["content"]


@dataclass(frozen=True)
class Answer:
    """`top` maps first tokens to probabilities, and is sent only when the request asks for logprobs."""

    text: str | None
    top: dict | None = None
    finish: str = "stop"
    refusal: str | None = None
    reasoning_tokens: int = 0
    reasoning: str | None = None
    input_tokens: int | None = None


@dataclass(frozen=True)
class Failure:
    """An HTTP error or, given `raw`, any body at all."""

    status: int
    message: str = "scripted failure"
    code: str | None = None
    headers: dict = field(default_factory=dict)
    raw: str | None = None


class ScriptedServer:
    def __init__(self, script):
        self.script = script
        self.calls = []
        self.input_tokens = 0
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def settings(self, **changes):
        """Settings that reach this server, with no cache unless one is given."""
        return ModelSettings(**{"llm": MODEL, "base_url": self.url, "cache": False, **changes})

    @property
    def options(self):
        """The same for a command line. Add --no-cache or --cache FILE."""
        return ["--llm", MODEL, "--base-url", self.url]

    def respond(self, body, headers, path):
        with self._lock:
            call = Call(body, headers, len(self.calls), path)
            self.calls.append(call)
            self.input_tokens += estimate_tokens(call.prompt)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            script = self.script
            reply = script(call) if callable(script) else script[min(call.number, len(script) - 1)]
        finally:
            with self._lock:
                self._at_once -= 1
        if isinstance(reply, Failure):
            error = {"error": {"message": reply.message, "code": reply.code}}
            return reply.status, reply.headers, reply.raw or json.dumps(error)
        return 200, {}, json.dumps(_completion(call, Answer(reply) if isinstance(reply, str) else reply))


def _completion(call, answer):
    logprobs = None
    if answer.top and call.body.get("logprobs"):
        top = [{"token": token, "logprob": math.log(max(p, 1e-12))} for token, p in answer.top.items()]
        logprobs = {"content": [{**max(top, key=lambda entry: entry["logprob"]), "top_logprobs": top}]}
    sent = answer.input_tokens or estimate_tokens(call.prompt)
    written = estimate_tokens(answer.text or "") + answer.reasoning_tokens
    message = {
        "role": "assistant",
        "content": answer.text,
        "refusal": answer.refusal,
        "reasoning": answer.reasoning,
    }
    return {
        "id": f"call-{call.number}",
        "object": "chat.completion",
        "created": 0,
        "system_fingerprint": "scripted",
        "model": call.body.get("model", "scripted"),
        "choices": [{"index": 0, "message": message, "finish_reason": answer.finish, "logprobs": logprobs}],
        "usage": {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written},
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        # A client that timed out or was killed has hung up. Any other error is a fault in the script.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        data = self.rfile.read(size)
        if len(data) < size:
            raise ConnectionResetError
        status, headers, text = self.server.owner.respond(json.loads(data), dict(self.headers), self.path)
        payload = text.encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass
