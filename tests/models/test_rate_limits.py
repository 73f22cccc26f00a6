"""Steady rate limits. A window of a minute shrinks with the client's backoff, so no test waits for one."""

import threading
import time

import pytest

from fairslate.core.errors import ModelError
from fairslate.models import Message, Request, connect
from tests.scripted_server import Failure, ScriptedServer


def limited(allowed, seconds, header):
    """A script that answers `allowed` requests in each window, and refuses the rest."""
    lock, answered = threading.Lock(), []

    def script(call):
        with lock:
            now = time.monotonic()
            if len(answered) >= allowed and now - answered[-allowed] < seconds:
                return Failure(429, headers={"Retry-After": str(seconds)} if header else {})
            answered.append(now)
            return "Yes"

    return script


def ask(server, count, backoff):
    client = connect(server.settings())
    client.backoff = backoff
    return client.ask_many([Request((Message("user", f"Question {i}"),)) for i in range(count)])


@pytest.mark.parametrize(
    "script", [limited(5, 0.05, header=True), limited(20, 0.24, header=False)], ids=["header", "no header"]
)
def test_a_run_slows_down_and_finishes(script):
    with ScriptedServer(script) as server:
        assert [reply.text for reply in ask(server, 80, backoff=0.002)] == ["Yes"] * 80
    assert len(server.calls) < 2 * 80


def test_a_limit_that_never_lifts_stops_the_run():
    with (
        ScriptedServer(["Yes", Failure(429)]) as server,
        pytest.raises(ModelError, match="limiting the rate"),
    ):
        ask(server, 20, backoff=0.001)
    assert len(server.calls) < 30


def test_no_more_alternatives_are_asked_for_than_azure_allows():
    with ScriptedServer(["Yes"]) as server:
        connect(server.settings()).ask(Request((Message("user", "Well?"),), choices=("Yes", "No")))
    assert server.calls[0].body["top_logprobs"] == 5
