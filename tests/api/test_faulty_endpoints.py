"""Whole runs on endpoints that misbehave. The model is scripted, so this tests plumbing."""

import random
from collections import Counter
from threading import Lock

import pytest

import fairslate
from fairslate import ModelError
from tests.scripted_server import Answer, Failure, ScriptedServer
from tests.scripted_town import answering_lists, is_writing, survey, town_model

MODEL = answering_lists(town_model)
SOON = {"Retry-After": "0"}
PASSING = [
    Failure(429, "slow down", headers=SOON),
    Failure(503, headers=SOON),
    Failure(
        429,
        raw='[{"error": {"message": "You exceeded your current quota", "details": [{"retryDelay": "0s"}]}}]',
    ),
    Failure(400, "No.", "content_filter"),
    Failure(403, "m requires moderation"),
    Failure(400, "Could not finish the message because max_tokens or model output limit was reached"),
    Answer("1", finish="error"),
    Answer("1", finish="length"),
    Answer(""),
]


def run(server, **options):
    return fairslate.run(survey(16), 4, candidates=3, **vars(server.settings()) | options)


def test_a_run_through_every_fault_gives_the_clean_slate_and_pays_for_nothing_twice(tmp_path):
    rng, lock, faults = random.Random(0), Lock(), Counter()

    def faulty(call):
        if "logprobs" in call.body:
            return Failure(403, "You are not allowed to request logprobs from this model")
        if "temperature" in call.body:
            return Failure(400, raw='{"detail": "temperature is not supported"}')
        with lock:
            # At most two a prompt, so that no answer is lost.
            if faults[call.prompt] < 2 and rng.random() < 0.4:
                faults[call.prompt] += 1
                return rng.choice(PASSING)
            return rng.choice(
                [MODEL(call), Answer(None, reasoning=MODEL(call)), f"<think>1</think>{MODEL(call)}"]
            )

    with ScriptedServer(MODEL) as server:
        clean = run(server)
    with ScriptedServer(faulty) as server:
        result = run(server, cache=tmp_path / "calls.sqlite")
        assert result.usage["model_calls"] == len(server.calls) and faults.total() > 30
        assert run(server, cache=tmp_path / "calls.sqlite").usage["model_calls"] == 0
    assert [(each.text, each.members) for each in result.slate] == [
        (each.text, each.members) for each in clean.slate
    ]


@pytest.mark.parametrize(
    ("broken", "reply", "cause"),
    [
        ("writer", Failure(401), "key was refused"),
        ("writer", "", "replies are empty"),
        ("judge", "Hmm", "form asked"),
    ],
)
def test_an_unusable_writer_or_judge_stops_the_run_before_the_spending(tmp_path, broken, reply, cause):
    with ScriptedServer(
        lambda call: reply if is_writing(call) == (broken == "writer") else MODEL(call)
    ) as server:
        assert run(server, dry_run=True).calls and not server.calls
        with pytest.raises(ModelError, match=cause):
            run(server, cache=tmp_path / "calls.sqlite")
        assert len(server.calls) <= 13
        server.script = MODEL
        assert run(server, cache=tmp_path / "calls.sqlite").slate


def test_one_refusal_does_not_fail_the_check():
    with ScriptedServer(
        lambda call: Failure(400, "No.", "content_filter") if call.number < 3 else MODEL(call)
    ) as server:
        assert run(server).slate


def test_the_writer_and_the_judge_each_get_their_own_key(monkeypatch, tmp_path):
    for name in ("OPENAI_API_KEY", "WRITERS", "JUDGES"):
        monkeypatch.setenv(name, f"the-secret-of-{name}")
    for variable, expected in (
        ("JUDGES", "the-secret-of-JUDGES"),
        ("none", "none"),
        (None, "the-secret-of-OPENAI_API_KEY"),
    ):
        with ScriptedServer(MODEL) as writer, ScriptedServer(MODEL) as judge:
            result = run(writer, api_key_env="WRITERS", judge_base_url=judge.url, judge_api_key_env=variable)
        sent = [{call.headers["authorization"] for call in server.calls} for server in (writer, judge)]
        assert sent == [{"Bearer the-secret-of-WRITERS"}, {f"Bearer {expected}"}]
    result.save(tmp_path)
    assert not any(b"the-secret" in path.read_bytes() for path in tmp_path.rglob("*.*"))
