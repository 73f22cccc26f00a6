import json

import pytest

from fairslate.api.finetune import finetune
from fairslate.api.predict import predict
from fairslate.core.errors import InputError
from fairslate.oracles.proxies.opinions.networks import Network
from fairslate.oracles.proxies.opinions.tuned import RECORD, Training, digest
from tests.opinion_surveys import SCALE, camps, obedient, write_table
from tests.scripted_server import ScriptedServer


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_examples_hold_filtered_attributes_and_ranked_opinions_of_other_people(cli, tmp_path):
    survey = camps(5, 10)
    table = write_table(tmp_path / "people.csv", survey)
    options = [
        "--export-only",
        "--examples",
        6,
        "--test-answers",
        1,
        "--history",
        9,
        "--embeddings",
        "tfidf",
        "--no-cache",
    ]
    with ScriptedServer(obedient(keep="Answer: []")) as server:
        assert cli("finetune", table, "--out", "out", *options, *server.options).status == 0
    train, test = lines(tmp_path / "out" / "train.jsonl"), lines(tmp_path / "out" / "test.jsonl")
    assert len(train) == 4 and len(test) == 1
    assert {row["participant"] for row in train + test} == {person.id for person in survey.respondents}
    answers = {person.id: person.answers for person in survey.respondents}
    for row in train:
        earlier = [line.split(" = ")[0] for line in row["input"].splitlines() if line.startswith("Earlier")]
        assert len(earlier) == 8 and earlier == sorted(earlier, reverse=True)
        assert "party" not in row["input"] and row["input"].count(row["question"]) == 1
        assert row["output"] == SCALE[answers[row["participant"]]["q" + row["question"].split()[1]]]


def test_a_record_names_who_was_seen_and_refuses_a_newer_format(tmp_path):
    Training("base", "all", "similar", 8, "tfidf", (digest("p1"),)).write(tmp_path)
    assert Training.read(str(tmp_path)).seen(camps(3)) == {"p1"}
    for content, message in (
        ('{"format": 2}', "format 2.*Upgrade"),
        ('{"format": 1}', "damaged"),
        ("[", "damaged"),
    ):
        (tmp_path / RECORD).write_text(content)
        with pytest.raises(InputError, match=message):
            Training.read(str(tmp_path))


@pytest.fixture(params=["sequence-to-sequence", "causal"])
def tiny_model(request, tmp_path):
    """A real architecture with random weights, small enough to train in seconds."""
    import tokenizers
    import transformers

    words = ["<pad>", "</s>", "<unk>", "left", "right", "Strongly", "agree", "disagree", "Agree", "Disagree"]
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel({w: n for n, w in enumerate(words)}, "<unk>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=splitter, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )
    transformers.set_seed(0)
    shared = {"vocab_size": len(words), "pad_token_id": 0, "eos_token_id": 1}
    if request.param == "causal":
        config = transformers.GPT2Config(
            n_embd=32, n_layer=1, n_head=2, n_positions=96, initializer_range=0.2, **shared
        )
        model = transformers.GPT2LMHeadModel(config)
    else:
        config = transformers.T5Config(
            d_model=32, d_ff=32, d_kv=16, num_layers=1, num_heads=2, decoder_start_token_id=0, **shared
        )
        model = transformers.T5ForConditionalGeneration(config)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "base")
    return str(tmp_path / "base")


@pytest.mark.local
def test_a_choices_score_is_the_models_own_likelihood(tiny_model):
    import torch

    network, answers = Network(tiny_model), ["Agree", "Strongly disagree"]
    for answer, score in zip(answers, network.log_chances("left right", answers), strict=True):
        prompt, words = [3, 4], [*network.tokenizer.encode(answer), 1]
        tokens, labels = (prompt + words, [-100, -100, *words]) if network.causal else (prompt, words)
        loss = network.model(input_ids=torch.tensor([tokens]), labels=torch.tensor([labels])).loss
        assert score == pytest.approx(-loss.item() * len(words), abs=1e-4)


@pytest.mark.local
def test_a_model_learns_is_saved_and_is_used_only_on_other_people(tiny_model, tmp_path, monkeypatch):
    survey, out, cache = camps(40, 1, noise=0), tmp_path / "tuned", tmp_path / "calls.db"
    result = finetune(
        survey, out, base=tiny_model, epochs=40, learning_rate=0.01, embeddings="tfidf", cache=cache
    )
    scores = result.evaluation.scores
    assert scores["finetuned"].accuracy.estimate == 1 > scores["untuned"].accuracy.estimate

    later = predict(survey, f"finetuned:{out}", cache=False)
    assert predict(survey, f"commonest,finetuned:{out}", cache=cache).people == 8
    trained = {row["participant"] for row in lines(out / "train.jsonl")}
    assert later.accuracy == 1 and later.people == 8
    assert trained.isdisjoint(trial.case.person for trial in later.trials)

    monkeypatch.setattr(Network, "log_chances", None)
    assert predict(survey, f"finetuned:{out}", cache=cache).runs == later.runs


@pytest.mark.local
def test_an_interrupted_training_resumes_to_the_same_weights(tiny_model, tmp_path, monkeypatch):
    steps, losses = [], Network.losses

    def counted(network, *arguments):
        steps.append(1)
        if len(steps) == 5:
            raise KeyboardInterrupt
        return losses(network, *arguments)

    def weights(name):
        finetune(camps(20, 1), tmp_path / name, base=tiny_model, epochs=4, test_answers=0, cache=False)
        return (tmp_path / name / "model.safetensors").read_bytes()

    monkeypatch.setattr("fairslate.models.training.SECONDS_BETWEEN_CHECKPOINTS", 0)
    whole = weights("whole")
    monkeypatch.setattr(Network, "losses", counted)
    with pytest.raises(KeyboardInterrupt):
        weights("broken")
    assert weights("broken") == whole
    assert len(steps) == 4 * 2 + 1 and not (tmp_path / "broken" / "checkpoint.pt").exists()


@pytest.mark.local
def test_every_step_runs_on_a_real_model():
    model = {
        "llm": "local:HuggingFaceTB/SmolLM2-135M-Instruct",
        "cache": False,
        "answer_first": True,
        "reply_tokens": 8,
    }
    result = predict(camps(1, 4), "choire", history=2, max_questions=1, embeddings="local", **model)
    assert {exchange.request.purpose for exchange in result.ledger.exchanges} == {"filter", "rank", "answer"}
    assert result.scores["choire"].output_tokens > 0 and result.settings["embeddings"] == "local"
