"""Each provider's real LangChain package, against a loopback server that speaks its wire format."""

import threading
from contextlib import contextmanager

import pytest

import fairslate
from fairslate.core.errors import ModelError
from fairslate.models import ModelSettings, connect
from fairslate.models.client import Client
from tests.models.test_endpoints import KEY, YES_OR_NO, question
from tests.models.wires import WIRES, bedrock_error, raw
from tests.scripted_server import Answer, ScriptedServer
from tests.scripted_town import CAMPS, camp_of, survey, town_model

pytestmark = pytest.mark.providers
every = pytest.mark.parametrize("name", WIRES)


@pytest.fixture
def talk(monkeypatch):
    """Yields a client and its server. A plain text in the script is a finished reply."""
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-secret-for-signing")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")

    @contextmanager
    def opened(name, script, **settings):
        wire = WIRES[name]
        monkeypatch.setenv(wire.key, KEY)

        def reply(call):
            found = script(call) if callable(script) else script[min(call.number, len(script) - 1)]
            return wire.reply(found, wire.endings[0]) if isinstance(found, str) else found

        with ScriptedServer(reply) as server:
            server.chosen = ModelSettings(
                wire.llm, server.url.removesuffix("/v1") + wire.root, cache=False, **settings
            )
            client = connect(server.chosen)
            client.backoff = 0.001
            yield client, server

    return opened


@every
def test_an_answer_arrives_with_the_cap_and_the_key(talk, name):
    with talk(name, ["Yes"]) as (client, server):
        assert client.ask(YES_OR_NO).choice == "Yes" and client.ledger.usage.input_tokens in (7, 2)
    (call,) = server.calls
    assert WIRES[name].cap(call.body) == 5 and KEY in str(call.headers)


@every
@pytest.mark.parametrize("status", [429, 500, 503])
def test_every_request_counts_and_none_is_hidden(talk, name, status):
    failure = WIRES[name].error(status, "Too many tokens, please wait" if status == 429 else "busy")
    with talk(name, [failure], max_calls=3) as (client, server), pytest.raises(ModelError, match="max_calls"):
        client.ask(YES_OR_NO)
    assert len(server.calls) == 3


@every
def test_the_timeout_is_neither_shorter_nor_longer_than_asked(talk, name):
    release = threading.Event()
    with talk(name, lambda call: release.wait(0.3) or "Yes", timeout=20, retries=0) as (client, _):
        assert client.ask(YES_OR_NO).choice == "Yes"
    with talk(name, lambda call: release.wait(60) and "Yes", timeout=2, retries=0) as (client, server):
        with pytest.raises(ModelError, match="within 2 s"):
            client.ask(YES_OR_NO)
        release.wait(1.5)
        assert len(server.calls) == 1
        release.set()


@every
@pytest.mark.parametrize(("status", "cause"), [(401, "key was refused"), (404, "not found")])
def test_a_lasting_error_stops_at_once_without_the_key(talk, name, status, cause):
    with talk(name, [WIRES[name].error(status, f"No: {KEY}")]) as (client, server):
        with pytest.raises(ModelError, match=cause) as caught:
            client.ask(YES_OR_NO)
        assert len(server.calls) == 1 and KEY not in str(caught.value) and not caught.value.__context__


@every
def test_no_fault_becomes_a_vote(talk, name):
    wire = WIRES[name]
    faults = {"cut off": wire.reply("No", wire.endings[1]), "too long": wire.error(400, "prompt is too long")}
    faults |= {"refused": wire.reply("No", wire.endings[2])} if wire.endings[2] else {}
    for cause, fault in faults.items():
        with talk(name, [fault]) as (client, _):
            reply = client.ask(YES_OR_NO)
        assert (reply.missing, reply.choice) == (cause, None)


@every
def test_of_temperature_and_top_p_together_the_second_goes(talk, name):
    both = WIRES[name].error(400, "`temperature` and `top_p` cannot both be specified for this model.")
    with talk(name, lambda call: both if "0.875" in str(call.body) else "Yes") as (client, server):
        client.ask_many([question(text, temperature=0.5, top_p=0.875) for text in "ab"])
    assert len(server.calls) == 3 and "0.5" in str(server.calls[-1].body)


# Bedrock's library sends a named key only over HTTPS.
@pytest.mark.parametrize(
    ("name", "variable"),
    [*((name, "none") for name in WIRES), *((name, "OTHER") for name in WIRES if name != "bedrock")],
)
def test_another_key_or_none_can_be_named(talk, monkeypatch, name, variable):
    monkeypatch.setenv("OTHER", "another-secret-0123456789")
    with talk(name, ["Yes"], api_key_env=variable) as (client, server):
        client.ask(YES_OR_NO)
    headers = str(server.calls[0].headers)
    assert KEY not in headers and ("another-secret" in headers) == (variable == "OTHER")


@every
def test_a_whole_run(talk, name):
    def script(call):
        wanted = call.body.get("system") or call.body.get("systemInstruction") or ""
        turns = [{"content": str(wanted)}, *call.messages]
        return town_model(type(call)({"messages": turns}, {}, call.number))

    with talk(name, script) as (_, server):
        result = fairslate.run(survey(12), 4, candidates=2, **vars(server.chosen))
    assert {camp_of(each.text) for each in result.slate} == set(CAMPS)
    assert result.usage["model_calls"] == len(server.calls)


@pytest.mark.parametrize("name", ["gemini", "openai"])
def test_geminis_rate_limit_is_a_wait_and_its_daily_quota_the_end(talk, monkeypatch, name):
    def exceeded(quota):
        details = [
            {"violations": [{"quotaId": quota}]},
            {"@type": "google.rpc.RetryInfo", "retryDelay": "17s"},
        ]
        message = "You exceeded your current quota, please check your plan and billing details."
        body = {
            "error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
        }
        return raw(429, body if name == "gemini" else [body])

    waits, pause = [], Client._pause
    monkeypatch.setattr(Client, "_pause", lambda *given: waits.append(pause(*given)) or 0)
    with talk(name, [exceeded("GenerateRequestsPerMinute"), "Yes"]) as (client, _):
        assert client.ask(YES_OR_NO).choice == "Yes" and waits == [17]
    with (
        talk(name, [exceeded("GenerateRequestsPerDay")]) as (client, _),
        pytest.raises(ModelError, match="today"),
    ):
        client.ask(YES_OR_NO)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("gemini", raw(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})),
        ("openrouter", raw(403, {"error": {"code": 403, "message": "a/m requires moderation on OpenAI."}})),
        ("azure", raw(400, {"error": {"code": "content_filter", "message": "The response was filtered."}})),
    ],
)
def test_a_filtered_prompt_is_one_refusal(talk, name, fault):
    with talk(name, lambda call: fault if call.last == "bad" else "Yes") as (client, _):
        assert [each.missing for each in client.ask_many([question("bad"), question("good")])] == [
            "refused",
            None,
        ]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("openrouter", Answer("No", finish="error")),
        ("openrouter", raw(200, {"error": {"code": 502, "message": "Provider returned error"}})),
        ("ollama", WIRES["ollama"].reply("No", None)),
        ("anthropic", WIRES["anthropic"].error(529, "Overloaded")),
        ("bedrock", raw(400, {"message": "Rate exceeded"}, **{"x-amzn-ErrorType": "ThrottlingException"})),
        ("bedrock", bedrock_error(424, "The model stream broke")),
    ],
)
def test_a_broken_reply_is_asked_for_again(talk, name, fault):
    with talk(name, [fault, "Yes"]) as (client, _):
        assert client.ask(YES_OR_NO).choice == "Yes"


def test_ollama_is_given_a_context_and_never_more_than_fits(talk):
    with talk("ollama", ["Yes"]) as (client, server):
        replies = client.ask_many([question("word " * 5000), question("word " * 50_000)])
    assert [each.missing for each in replies] == [None, "too long"]
    assert [call.body["options"]["num_ctx"] for call in server.calls] == [16_384]


@pytest.mark.parametrize("name", ["anthropic", "gemini", "openrouter"])
def test_a_users_own_model_cannot_retry_past_the_budget(talk, name):
    from langchain.chat_models import init_chat_model

    with (
        talk(name, [WIRES[name].error(503, "busy")]) as (_, server),
        pytest.raises(ModelError, match="max_calls"),
    ):
        model = init_chat_model(server.chosen.llm, base_url=server.chosen.base_url, max_retries=3)
        connect(ModelSettings(model, max_calls=1, cache=False)).ask(YES_OR_NO)
    assert len(server.calls) == 1
