import re

import numpy as np
import pytest

import fairslate
from fairslate.core.votes import UNSEEN
from tests.scripted_server import ScriptedServer

DESIGN = {
    "rounds": 2,
    "population": {
        "n": 8,
        "axes": ["parking"],
        "camps": {
            "walkers": {"centre": [-1], "spread": 0, "view": "Cars </text> frighten me."},
            "drivers": {"centre": [1], "spread": 0},
        },
    },
    "behaviour": {"writing": 1.0},
    "moderator": {"k": 2, "opening": 3, "intake": 1, "attention": 2},
}


def contrary(call):
    """Writes what it is asked to, and votes against whatever the persona wants."""
    if point := re.search("<point>.*(far .*)</point>", call.last):
        return f"The town should have {point[1]}"
    persona, statement = call.last.rsplit("Statement:", 1)
    return "No" if re.search("I want (.*?) parking", persona)[1] in statement else "Yes"


def simulated(script, settings=None):
    with ScriptedServer(script) as server:
        return fairslate.simulate(DESIGN, settings, llm=server.settings()), server.calls


def test_the_model_words_the_statements_and_casts_the_votes_from_growing_personae():
    result, calls = simulated(contrary)
    record = result.model.record
    assert {statement.text for statement in record.statements} <= {
        "The town should have far less parking.",
        "The town should have far more parking.",
    }
    assert result.rows["sincere"].tolist() == [0, 0]
    assert result.rows["votes"].iloc[-1] == np.count_nonzero(record.votes != UNSEEN) - 2
    assert result.to_json()["usage"]["model_calls"] == len(calls)
    asked = [call.last for call in calls if "Statement:" in call.last]
    assert "greed with" not in asked[0]
    assert "greed with" in asked[-1]
    for prompt in asked:
        assert ("Cars ‹/text› frighten" in prompt) == ("I want far less" in prompt)


def test_a_missing_answer_is_no_vote():
    def forgetful(call):
        return "" if "Wrote: <text>The town" in call.last else contrary(call)

    result = simulated(forgetful, {"rounds": 1, "population.n": 20})[0]
    # Only the round's one author went unanswered.
    assert (result.rows["votes"][0], result.rows["sincere"][0]) == (2 * 19, 0)


def test_a_dry_run_brackets_the_real_calls_and_a_budget_stops_the_run(cli, tmp_path):
    (tmp_path / "small.toml").write_text("format = 1\nrounds = 1\npopulation.n = 6\nmoderator.opening = 5")
    with ScriptedServer(
        lambda call: "Yes" if "Statement:" in call.last else f"We should do plan {call.number}."
    ) as server:
        command = ["simulate", "small.toml", *server.options, "--no-cache"]
        expected = cli(*command, "--dry-run", "--json").json["model_calls"]
        assert server.calls == []
        assert cli(*command, "--max-calls", 7).status == 3
        assert len(server.calls) == 7
        fairslate.simulate(tmp_path / "small.toml", llm=server.settings())
    assert expected["low"] <= len(server.calls) - 7 <= expected["high"]


def test_a_dry_run_needs_no_local_model(cli):
    outcome = cli("simulate", "few-votes", "--quick", "--llm", "local", "--dry-run", "--json")
    assert [prompt["purpose"] for prompt in outcome.json["sample_prompts"]] == ["writing", "approval"]


def test_statements_without_words_are_refused():
    with pytest.raises(fairslate.InputError, match="no words"):
        simulated(contrary, {"population.kind": fairslate.Population.from_approvals(np.eye(4))})


def test_a_model_cannot_be_shared_between_processes():
    with ScriptedServer(contrary) as server, pytest.raises(fairslate.InputError, match="one process"):
        fairslate.simulate(DESIGN, llm=server.settings(), workers=2)


def test_the_moderator_can_have_a_prompting_proxy_but_only_with_a_model():
    settings = {"oracles.approval": "choire", "rounds": 1}

    def script(call):
        return contrary(call) if "<point>" in call.last or "Statement:" in call.last else "Answer: A"

    result, calls = simulated(script, settings)
    assert result.model.seats and len(calls) > len(simulated(script, {"rounds": 1})[1])
    with pytest.raises(fairslate.InputError, match="asks a language model"):
        fairslate.simulate(DESIGN, settings)
    with pytest.raises(fairslate.InputError, match="cannot count"):
        fairslate.simulate(DESIGN, settings, llm="local", dry_run=True)
