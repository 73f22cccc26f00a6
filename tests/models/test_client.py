import json
import sqlite3
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairslate.core.errors import InputError, ModelError
from fairslate.models import Message, ModelSettings, Request, connect
from fairslate.models.answers import read_choice
from fairslate.models.cache import Cache
from fairslate.models.loading import similar_lengths
from fairslate.models.request import Completion
from tests.scripted_server import Answer, Failure, ScriptedServer


def questions(count, **options):
    return [Request((Message("user", f"Question {i}"),), max_tokens=20, **options) for i in range(count)]


def test_replies_keep_their_order_with_as_many_in_flight_as_allowed():
    together = threading.Barrier(3, timeout=60)

    def script(call):
        if call.number:
            together.wait()
        return call.last

    with ScriptedServer(script) as server:
        replies = connect(server.settings(concurrency=3)).ask_many(questions(10))
    assert [reply.text for reply in replies] == [f"Question {i}" for i in range(10)]
    assert server.most_at_once == 3


def test_the_call_limit_counts_retries_and_covers_every_client():
    with ScriptedServer(lambda call: Failure(500) if call.number % 2 else "Fine") as server:
        writer = connect(server.settings(max_calls=9))
        judge = connect(server.settings(llm="openai:cheap"), writer.ledger)
        writer.backoff = judge.backoff = 0
        writer.ask_many(questions(2))
        with pytest.raises(ModelError, match="budget of 9 model calls"):
            judge.ask_many(questions(30))
    assert len(server.calls) == writer.ledger.usage.model_calls == 9


def test_the_token_limit_holds_even_if_every_reply_is_as_long_as_allowed():
    with ScriptedServer([Answer("word", reasoning_tokens=19)]) as server:
        client = connect(server.settings(max_tokens=400))
        with pytest.raises(ModelError, match="`max_tokens`"):
            client.ask_many(questions(50))
    usage = client.ledger.usage
    assert 300 < usage.input_tokens + usage.output_tokens <= 400


def test_a_spent_budget_loses_nothing(tmp_path):
    with ScriptedServer(lambda call: call.last) as server:
        with pytest.raises(ModelError):
            connect(server.settings(cache=tmp_path / "c", max_calls=7)).ask_many(questions(12))
        connect(server.settings(cache=tmp_path / "c", max_calls=5)).ask_many(questions(12))
    assert sorted(call.last for call in server.calls) == sorted(each.prompt for each in questions(12))


def test_models_do_not_share_cached_answers(tmp_path):
    with ScriptedServer(lambda call: call.body["model"]) as server:
        for name in "ab":
            assert (
                connect(server.settings(llm=f"openai:{name}", cache=tmp_path / "c")).ask(*questions(1)).text
                == name
            )


def test_too_many_missing_answers_stop_and_are_asked_again_next_time(tmp_path):
    with ScriptedServer([""]) as server:
        client = connect(server.settings(cache=tmp_path / "c"))
        client.ask_many(questions(10))
        with pytest.raises(ModelError, match=r"10 of 10 questions \(10 empty\)"):
            client.require_answers()
        server.script = ["Back again"]
        assert connect(server.settings(cache=tmp_path / "c")).ask(*questions(1)).text == "Back again"


def test_the_transcript_holds_every_attempt():
    with ScriptedServer(["Hmm", Answer("Yes", {"Yes": 0.9, "No": 0.1})]) as server:
        client = connect(server.settings())
        client.ask(*questions(1, choices=("Yes", "No"), purpose="approval"))
    first, second = map(json.loads, client.ledger.transcript().splitlines())
    assert (first["reply"], first["missing"], first["format"]) == ("Hmm", "unreadable", 1)
    assert second["messages"] == [{"role": "user", "content": "Question 0"}]
    assert second["probabilities"] == pytest.approx([0.9, 0.1])


def test_a_dry_run_needs_no_key_and_cannot_send(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ScriptedServer(["Yes"]) as server, pytest.raises(ModelError, match="dry run"):
        connect(server.settings(dry_run=True)).ask(*questions(1))
    assert server.calls == []


def test_processes_share_a_new_cache(tmp_path):
    program = (
        "import sys, pathlib; from fairslate.models.cache import Cache, Completion\n"
        "cache = Cache(pathlib.Path(sys.argv[1]))\n"
        "for i in range(100):\n"
        "    cache.put([(f'{sys.argv[2]}{i}', Completion(str(i))), (str(i), Completion('x'))])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", program, tmp_path / "c", name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    cache = Cache(tmp_path / "c")
    assert all(cache.get(f"{name}{i}") == Completion(str(i)) for name in "abc" for i in range(100))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 2", "format 2"),
        ("CREATE TABLE mine (x)", "another program"),
        (None, "`cache=False`"),
    ],
)
def test_a_file_that_is_not_our_cache_is_refused_and_left_alone(tmp_path, statement, cause):
    path = tmp_path / "c"
    if statement:
        (db := sqlite3.connect(path)).execute(statement)
        db.close()
    else:
        path.write_text("participant,text\n" * 50)
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        Cache(path).get("key")
    assert path.read_bytes() == before


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[local\]"'):
        connect(ModelSettings("local"))


@pytest.mark.parametrize(
    ("text", "choices", "choice"),
    [
        ("A person like this picks B", "AB", None),
        ("Yes, they would.", ("Yes", "No"), "Yes"),
        ("No idea", ("Yes", "No"), None),
        ("They like trams.\n\nNo", ("Yes", "No"), "No"),
        ("4/5", "12345", "4"),
        ("3.5", "12345", None),
        ("10", "12345", None),
        ('{"answer": "b"}', "AB", "B"),
        ("<think>The answer is A.", "AB", None),
    ],
)
def test_only_a_clear_choice_is_read(text, choices, choice):
    assert read_choice(text, choices) == choice


@given(st.lists(st.integers(1, 60), max_size=40), st.integers(0, 5))
def test_a_resumed_run_forms_the_same_batches(lengths, finished):
    batches = list(similar_lengths(lengths, 100, 4))
    assert sorted(i for batch in batches for i in batch) == list(range(len(lengths)))
    left = sorted(i for batch in batches[finished:] for i in batch)
    again = similar_lengths([lengths[i] for i in left], 100, 4)
    assert [[left[i] for i in batch] for batch in again] == batches[finished:]
