"""How real endpoints misbehave, each through the real LangChain client and a loopback server."""

import socket
import sys
import threading
import time

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI

from fairslate.core.errors import InputError, ModelError
from fairslate.models import CostEstimate, Message, ModelSettings, Request, connect
from tests.scripted_server import Answer, Failure, ScriptedServer

KEY = "very-secret-key-0123456789"
SCHEMA = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}


def question(text="Well?", **options):
    return Request((Message("user", text),), **options)


YES_OR_NO = question(choices=("Yes", "No"), max_tokens=5)


def client_of(server, **settings):
    client = connect(server.settings(**settings))
    client.backoff = 0.001
    return client


def ask(script, request=YES_OR_NO, **settings):
    with ScriptedServer(script) as server:
        client = client_of(server, **settings)
        return client.ask(request), server.calls, client.ledger.usage


def test_a_silent_server_times_out():
    release = threading.Event()
    with ScriptedServer(lambda call: release.wait(60) and "Yes") as server:
        with pytest.raises(ModelError, match=r"within 0.1 s. Raise `timeout`"):
            client_of(server, timeout=0.1, retries=1).ask(YES_OR_NO)
        release.set()


def test_the_token_cap_arrives_under_both_names():
    _, (call,), _ = ask(["Yes"])
    assert call.body["max_tokens"] == call.body["max_completion_tokens"] == 5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("temperature", "Unsupported value: 'temperature' does not support 0 with this model."),
        ("logprobs", "You are not allowed to request logprobs from this model"),
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("max_completion_tokens", "Unrecognized request argument supplied: max_completion_tokens"),
    ],
)
def test_a_refused_parameter_is_dropped_and_stays_dropped(name, message):
    with ScriptedServer(lambda call: Failure(400, message) if name in call.body else "Yes") as server:
        replies = client_of(server).ask_many([question(str(i), choices=("Yes", "No")) for i in range(6)])
    assert [reply.choice for reply in replies] == ["Yes"] * 6
    assert [name in call.body for call in server.calls] == [True] + [False] * 6
    assert all({"max_tokens", "max_completion_tokens"} & set(call.body) for call in server.calls)


def test_without_logprobs_the_text_is_read_and_that_is_recorded():
    reply, _, usage = ask(["No."])
    assert (reply.choice, reply.probabilities, usage.read_from_text) == ("No", None, 1)


def test_spellings_merge_and_unrelated_tokens_drop_out():
    reply, _, usage = ask([Answer("Yes", {"Yes": 0.4, " yes": 0.2, "No": 0.2, "The": 0.2})])
    assert reply.probabilities == pytest.approx((0.75, 0.25))
    assert usage.read_from_text == 0


def test_a_refused_schema_falls_back_to_plain_text():
    def script(call):
        return Failure(400, "response_format is unavailable") if "response_format" in call.body else "kind"

    reply, calls, _ = ask(script, question(schema=SCHEMA))
    assert (reply.text, reply.data, len(calls)) == ("kind", None, 2)


@pytest.mark.parametrize(
    ("text", "data"),
    [('Sure:\n```json\n{"word": "kind"}\n```', {"word": "kind"}), ('{"word": 3}', None), ("kind", None)],
)
def test_an_accepted_schema_is_still_checked(text, data):
    reply, (call,), _ = ask([text], question(schema=SCHEMA))
    assert call.body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert reply.data == data


@pytest.mark.parametrize(
    "text", ["<think>A? No.</think>\nB", "```\nB\n```", "b)", "**B**", "Answer: (B) since"]
)
def test_a_wrapped_answer_is_read(text):
    assert ask([text], question(choices=("A", "B")))[0].choice == "B"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(""), "empty"),
        (Answer(None), "empty"),
        (Answer(None, refusal="No."), "refused"),
        (Answer("I'm sorry, but I can't help with that."), "refused"),
        (Answer("No", finish="length"), "cut off"),
        (Answer("No one can say, yes"), "unreadable"),
    ],
)
def test_a_non_answer_is_retried_and_then_missing(answer, cause):
    reply, calls, usage = ask([answer])
    assert (reply.missing, reply.choice, len(calls), usage.missing_answers) == (cause, None, 3, 1)
    assert ask([answer, "Yes"])[0].choice == "Yes"


def test_a_reasoning_model_gets_room_to_finish():
    reply, _, _ = ask(lambda call: "Yes" if call.body["max_tokens"] > 500 else Answer("", finish="length"))
    assert reply.choice == "Yes"


def test_passing_errors_are_retried_after_the_pause_asked_for():
    arrivals = []
    script = [Failure(429, headers={"Retry-After": "0.3"}), Failure(503), "Yes"]
    reply, _, usage = ask(lambda call: arrivals.append(time.monotonic()) or script[call.number])
    assert (reply.choice, usage.model_calls) == ("Yes", 3)
    assert arrivals[1] - arrivals[0] >= 0.29


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Failure(401), "key was refused"),
        (Failure(404), "not found"),
        (Failure(429, "You exceeded your current quota", "insufficient_quota"), "quota is spent"),
        (Failure(429, headers={"Retry-After": "86400"}), "pause of 86,400 s"),
        (Failure(400, "bad role"), "bad role"),
    ],
)
def test_lasting_errors_stop_at_once_with_the_cause(failure, cause):
    with ScriptedServer([failure]) as server, pytest.raises(ModelError, match=cause):
        client_of(server).ask_many([question(str(i)) for i in range(20)])
    assert len(server.calls) == 1


def test_a_page_that_is_no_completion_names_the_address():
    page = Failure(200, raw="<html>Sign in</html>", headers={"Content-Type": "text/html"})
    with pytest.raises(ModelError, match="`base_url`"):
        ask([page], retries=0)


def test_a_server_that_is_down_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        with pytest.raises(ModelError, match="no connection at http://127"):
            connect(ModelSettings("openai:x", url, retries=0, cache=False)).ask(YES_OR_NO)


def test_a_prompt_that_is_too_long_is_reported_and_never_cut():
    reply, calls, _ = ask([Failure(400, "maximum context length is 8 tokens; lower max_tokens")])
    assert (reply.missing, len(calls)) == ("too long", 1)


def test_replicates_get_their_own_answers_and_cached_ones_are_free():
    with ScriptedServer(lambda call: f"answer {call.number}") as server:
        model = ChatOpenAI(model="x", base_url=server.url, api_key="x", cache=InMemoryCache())
        client = connect(ModelSettings(model, cache=False))
        requests = [question(replicate=0), question(replicate=1)]
        first = client.ask_many(requests)
        paid = client.ledger.usage
        assert first[0].text != first[1].text
        assert client.ask_many(requests) == first
    usage = client.ledger.usage
    assert (usage.model_calls, usage.input_tokens, usage.cached_calls) == (2, paid.input_tokens, 2)


def test_no_tokenizer_is_needed(monkeypatch):
    monkeypatch.setattr("tiktoken.get_encoding", None)
    monkeypatch.setattr("tiktoken.encoding_for_model", None)
    assert ask(["Yes"], max_tokens=10_000)[0].choice == "Yes"


def test_reasoning_tokens_are_counted_and_within_the_estimate():
    _, _, usage = ask([Answer("Yes", reasoning_tokens=300)])
    low, high = CostEstimate.of([YES_OR_NO]).output_tokens
    assert low < usage.output_tokens == 301 < high


def test_keys_reach_no_error_cache_or_transcript(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ScriptedServer([f"Your key is {KEY}", Failure(401, f"Incorrect key {KEY}")]) as server:
        client = client_of(server, cache=tmp_path / "calls.sqlite")
        client.ask(question())
        with pytest.raises(ModelError) as caught:
            client.ask(YES_OR_NO)
    assert KEY in str(server.calls[0].headers)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert KEY not in str(caught.value) + client.ledger.transcript() + stored.decode("latin-1")


def test_a_local_server_needs_no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    assert ask(["Yes"])[0].choice == "Yes"


def test_a_users_own_model_cannot_retry_past_the_budget():
    with ScriptedServer([Failure(500)]) as server, pytest.raises(ModelError, match="`max_calls`"):
        model = ChatOpenAI(model="x", base_url=server.url, api_key="x", max_retries=5)
        connect(ModelSettings(model, max_calls=1, cache=False)).ask(YES_OR_NO)
    assert len(server.calls) == 1


def test_any_chat_model_object_will_do():
    client = connect(ModelSettings(FakeListChatModel(responses=["no", "yes"]), cache=False))
    assert [client.ask(question(text, choices=("Yes", "No"))).choice for text in "ab"] == ["No", "Yes"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"llm": "nonsense"}, "provider:model"),
        ({"llm": "openai:"}, "names no model"),
        ({"llm": 3}, "chat model"),
        ({"llm": "openai:x", "base_url": "localhost:80"}, "`base_url`"),
        ({"llm": "local", "concurrency": 0}, "`concurrency`"),
        ({"llm": "local", "timeout": float("nan")}, "`timeout`"),
        ({}, "`llm='local'`"),
    ],
)
def test_bad_settings_name_the_option(settings, cause):
    with pytest.raises(InputError, match=cause):
        connect(ModelSettings(**settings))


def test_a_403_for_logprobs_is_a_refused_parameter():
    refusal = Failure(403, "You are not allowed to request logprobs from this model")
    assert ask(lambda call: refusal if "logprobs" in call.body else "Yes")[0].choice == "Yes"


def test_a_cap_that_is_too_low_to_think_in_is_raised_for_every_client_of_the_run():
    short = Failure(400, "Could not finish the message because max_tokens or model output limit was reached.")
    with ScriptedServer(lambda call: short if call.body["max_tokens"] < 2000 else "Yes") as server:
        first = client_of(server)
        assert first.ask(YES_OR_NO).choice == "Yes"
        assert connect(server.settings(), first.ledger).ask(question("Next?", max_tokens=5)).text == "Yes"
    assert [call.body["max_tokens"] for call in server.calls] == [5, 1024, 3072, 3072]


@pytest.mark.parametrize(
    "shape", ['[{"error": {"message": "%s"}}]', '{"detail": "%s"}', '{"error": "%s"}', "%s"]
)
def test_any_shape_of_body_is_read(shape):
    both = Failure(400, raw=shape % "max_tokens and max_completion_tokens cannot both be set")
    reply, calls, _ = ask(lambda call: both if "max_tokens" in call.body else "Yes")
    assert reply.choice == "Yes" and calls[-1].body["max_completion_tokens"] == 5
    with pytest.raises(ModelError, match="could not answer: no such role"):
        ask([Failure(400, raw=shape % "no such role")])


@pytest.mark.parametrize(
    "failure",
    [
        Failure(400, "No.", "content_filter"),
        Failure(400, "No.", "invalid_prompt"),
        Failure(403, "m requires moderation"),
    ],
)
def test_a_filtered_prompt_is_one_refusal(failure):
    assert ask([failure])[0].missing == "refused"


def test_half_a_reply_is_no_answer_and_one_in_reasoning_is():
    assert ask([Answer("No", finish="error"), "Yes"])[0].choice == "Yes"
    assert ask([Answer(None, reasoning="Yes")])[0].choice == "Yes"
    assert ask([Answer("No", reasoning="Yes")])[0].choice == "No"
    assert ask([Answer(None, reasoning="Yes", finish="length")])[0].missing == "cut off"


@pytest.mark.parametrize(
    ("text", "counted", "missing"), [("word " * 9000, 4096, "too long"), ("слово " * 900, 1500, None)]
)
def test_a_prompt_that_the_server_cut_in_silence_is_too_long(text, counted, missing):
    assert ask([Answer("Yes", input_tokens=counted)], question(text))[0].missing == missing


@pytest.mark.parametrize("name", ["llama3.1:8b", "mistral:7b", "gpt-oss:20b", "plain"])
def test_a_name_with_a_colon_of_its_own_goes_to_the_server_whole(name):
    assert ask(["Yes"], llm=name)[1][0].body["model"] == name


def test_a_missing_package_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_anthropic", None)
    with pytest.raises(InputError, match=r"fairslate\[anthropic\]"):
        connect(ModelSettings("anthropic:m"))


@pytest.mark.parametrize(
    ("url", "variable", "warned"),
    [
        ("https://llm.example.org/v1", None, True),
        ("https://notopenai.com/v1", None, True),
        ("https://llm.example.org/v1", "none", False),
        ("https://eu.api.openai.com/v1", None, False),
        ("http://[::1]:8000/v1", None, False),
    ],
)
def test_sending_openais_key_to_a_stranger_is_announced(monkeypatch, caplog, url, variable, warned):
    """Connecting sends nothing."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    connect(ModelSettings("openai:m", url, cache=False, api_key_env=variable))
    assert ("OPENAI_API_KEY is sent to" in caplog.text) == warned and KEY not in caplog.text


def test_a_key_given_in_place_of_its_variables_name_is_not_repeated():
    with pytest.raises(InputError, match="not set") as caught:
        connect(ModelSettings("openai:m", api_key_env=KEY))
    assert KEY not in str(caught.value)
