"""Real models: a real server, and in this process. They are too small for their opinions to be tested."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import fairslate
from fairslate.core.errors import InputError, ModelError
from fairslate.core.persona import Answer, Persona
from fairslate.core.statement import Statement
from fairslate.models import Client, Message, ModelSettings, Request, connect
from fairslate.models.entailment import LOCAL_JUDGE, EntailmentModel
from fairslate.oracles.proxies import ApprovalQuestion
from fairslate.oracles.proxies.word_judge import (
    EntailmentJudge,
    entailment_says_same,
)

pytestmark = pytest.mark.local

TINY_WRITER = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY_JUDGE = "cross-encoder/nli-MiniLM2-L6-H768"
SURVEY = Path(fairslate.__file__).parent / "scenarios" / "bundled" / "survey"
SMALL = ["-k", "2", "--people", "6", "--candidates", "2", "--context", "100", "--prompt", "plain", "--json"]


def question(text, **options):
    return Request((Message("user", text),), **{"max_tokens": 8, "partial_ok": True, **options})


@pytest.fixture
def served(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    program = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with (
        (tmp_path / "server.log").open("w") as log,
        subprocess.Popen(program, stdout=log, stderr=log) as server,
    ):
        try:
            for _ in range(3000):
                assert server.poll() is None, (tmp_path / "server.log").read_text()
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_small_run_against_transformers_serve(cli, served):
    model = ["--llm", f"openai:{TINY_WRITER}", "--base-url", served, "--concurrency", "1", "--timeout", "600"]
    outcome = cli("run", SURVEY, *SMALL, *model, "--judge", f"entailment:{TINY_JUDGE}")
    assert outcome.status == 0, outcome.err
    assert outcome.json["generation"]["written"] > 0 and outcome.json["usage"]["output_tokens"] > 0
    client = connect(ModelSettings(f"openai:{TINY_WRITER}", served, timeout=600, cache=False))
    assert client.ask(question("Tell a long story.", max_tokens=5)).text
    assert client.ledger.usage.output_tokens <= 6


def test_a_small_run_in_this_process_and_again_from_the_cache(cli):
    command = ["run", SURVEY, *SMALL, "--llm", f"local:{TINY_WRITER}", "--judge", f"entailment:{TINY_JUDGE}"]
    first = cli(*command)
    assert first.status == 0, first.err
    assert first.json["generation"]["written"] > 0 and first.json["audit"]["bjr"]["holds"]
    second = cli(*command).json
    assert (second["usage"]["model_calls"], second["slate"]) == (0, first.json["slate"])


@pytest.mark.parametrize("name", [TINY_WRITER, "google/flan-t5-small"])
def test_a_batch_answers_as_single_calls_do(name):
    backend = connect(ModelSettings(f"local:{name}", cache=False)).backend
    requests = [
        question("Name a colour.", temperature=0.7),
        question("Please name one large city in the north of France."),
        question("Is ice cold? Answer Yes or No.", choices=("Yes", "No")),
        question("word " * 9000),
    ]
    together = Client(backend).ask_many(requests)
    assert [reply.text for reply in together] == [Client(backend).ask(each).text for each in requests]
    assert sum(together[2].probabilities) == pytest.approx(1) and together[3].missing == "too long"


def test_the_default_judge_tells_sides_apart_and_its_shortcuts_change_little():
    import torch
    import transformers

    client = Client(EntailmentModel(LOCAL_JUDGE))
    judge = EntailmentJudge(client, fairslate.load(SURVEY))
    views = (
        "Cars make the street dangerous, so ban them.",
        "Keep the street open to cars, as my shop needs drivers.",
    )
    statement = Statement("g", "The street should be closed to cars.")
    questions = [ApprovalQuestion(Persona("p", answers=(Answer("p", view),)), statement) for view in views]
    chances = judge.chances(questions)
    assert chances[0] > 0.5 > chances[1]
    tokenizer = transformers.AutoTokenizer.from_pretrained(LOCAL_JUDGE)
    plain = transformers.AutoModelForSequenceClassification.from_pretrained(LOCAL_JUDGE).float()
    pairs = [(view, statement.text) for view in views]
    with torch.inference_mode():
        exact = plain(**tokenizer(pairs, padding=True, return_tensors="pt")).logits.softmax(1)
    assert np.allclose([each.reply.probabilities for each in client.ledger.exchanges], exact, atol=0.1)
    pairs = [
        (statement.text, "Cars should not be allowed on the street."),
        (statement.text, "The street should be open to cars."),
    ]
    assert entailment_says_same(client, pairs).tolist() == [True, False]


def test_a_wrong_model_is_explained(tmp_path):
    with pytest.raises(ModelError, match="could not be loaded"):
        connect(ModelSettings(f"local:{tmp_path}", cache=False)).ask(question("Hello"))
    with pytest.raises(InputError, match="not an entailment model"):
        entailment_says_same(Client(EntailmentModel(TINY_WRITER)), [("a", "b")])


TURNS = (
    "{% for m in messages %}RULE<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)


@pytest.mark.parametrize(
    "template",
    [
        TURNS.replace(
            "RULE", "{% if m.role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
        ),
        TURNS.replace("messages %}RULE", "messages if m.role != 'system' %}"),
        TURNS.replace("RULE", "") + "{% if enable_thinking is not false %}Let me think:{% endif %}",
        TURNS.replace("RULE", "") + "<think>",
    ],
)
def test_a_template_with_no_system_role_or_with_thinking_still_gets_an_answer(template):
    from fairslate.models.local import chat_text

    client = connect(ModelSettings(f"local:{TINY_WRITER}", cache=False))
    tokenizer = client.backend._loaded[0]
    tokenizer.chat_template = template
    messages = (Message("system", "Answer Yes or No."), Message("user", "Is ice cold?"))
    text = chat_text(tokenizer, messages)
    assert "Answer Yes or No." in text and text.rstrip().endswith(("assistant", "</think>"))
    assert client.ask(Request(messages, choices=("Yes", "No"))).probabilities
