"""One call asks a hosted proxy about several statements."""

import numpy as np
import pytest

import fairslate
from fairslate.core.statement import Statement
from fairslate.models import ModelSettings, Reply, connect
from fairslate.models.request import prompt_tokens
from fairslate.oracles.generative.judge import RATING, YES_NO, ChatJudge, read_lettered
from fairslate.oracles.proxies import ApprovalQuestion
from tests.scripted_server import ScriptedServer
from tests.scripted_town import (
    CAMPS,
    InProcess,
    answering_lists,
    camp_of,
    is_list,
    listed,
    survey,
    town_model,
)

TOWN = survey(12)
STATEMENTS = [Statement(str(j), f"Plan {j} for {CAMPS[j % 3]}.") for j in range(7)]
QUESTIONS = [ApprovalQuestion(who, each) for who in map(TOWN.persona, range(12)) for each in STATEMENTS]


def asked(script, scale=RATING, cache=False, **options):
    model = InProcess(script)
    judge = ChatJudge(connect(ModelSettings(model, cache=cache)), TOWN, scale, **options)
    return judge.chances(QUESTIONS), model.calls


@pytest.mark.parametrize("scale", [RATING, YES_NO])
def test_lists_give_the_answers_of_single_questions_in_varied_order(scale):
    single, calls = asked(town_model, scale, per_call=1)
    assert len(calls) > 12 and not any(map(is_list, calls))
    together, calls = asked(answering_lists(town_model), scale)
    assert np.array_equal(together, single) and len(set(single)) == 2
    assert len(calls) == 12 and len({listed(call)[0][1] for call in calls}) >= 4
    _, calls = asked(answering_lists(town_model), scale, per_call=4)
    assert {len(listed(call)) for call in calls} == {3, 4}


@pytest.mark.parametrize("reply", ["5", "A: 5", "I'm sorry, I can't help.", "", "A: 9\nB: 0"])
def test_a_model_that_cannot_answer_a_list_is_asked_singly_from_then_on(reply):
    chances, calls = asked(lambda call: reply if is_list(call) else town_model(call))
    assert np.array_equal(chances, asked(town_model, per_call=1)[0])
    assert len({call.last for call in calls if is_list(call)}) == 2


def test_one_failed_list_is_asked_again_singly_and_the_others_go_on():
    able = answering_lists(town_model)
    chances, calls = asked(lambda call: "Hm." if call.number == 3 else able(call))
    assert np.array_equal(chances, asked(able)[0]) and len(calls) == 12 + len(STATEMENTS)


def test_single_answers_in_the_cache_are_not_bought_again(tmp_path):
    first, _ = asked(town_model, cache=tmp_path / "calls", per_call=1)
    again, calls = asked(answering_lists(town_model), cache=tmp_path / "calls")
    assert np.array_equal(first, again) and calls == []


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("A: 4\nB: 1", ["4", "1"]),
        ("Here you go:\n- **B)** 1 (rejects)\n- **A)** 4.", ["4", "1"]),
        ('{"A": 4, "B": "1"}', ["4", "1"]),
        ("A: 4\nB: 1\nC: 2", []),
        ("A: 4\nB: 1\nB: 2", []),
        ("A: 4\nB: 2.5", []),
        ("A: 4\nB: 2 or 3", []),
        ("A: 4\nB: 10", []),
        ("4\n1", []),
    ],
)
def test_a_list_is_read_only_if_every_letter_has_one_answer(text, answers):
    assert read_lettered(Reply(text), 2, tuple(RATING)) == answers


def test_a_run_through_a_server_gets_the_same_camps_for_far_fewer_tokens():
    with ScriptedServer(answering_lists(town_model)) as server:
        options = vars(server.settings())
        lean, single = (fairslate.run(TOWN, 4, candidates=4, per_call=n, **options) for n in (12, 1))
    assert [camp_of(entry.text) for entry in lean.slate] == [camp_of(entry.text) for entry in single.slate]
    assert lean.usage["input_tokens"] < 0.6 * single.usage["input_tokens"]


def test_embeddings_spare_the_repeat_checks_between_unrelated_texts():
    def embed(texts):
        return np.array([[camp_of(text) == camp for camp in CAMPS] for text in texts], float).reshape(-1, 3)

    def checks(**options):
        result = fairslate.run(TOWN, 4, llm=InProcess(answering_lists(town_model)), cache=False, **options)
        assert {camp_of(entry.text) for entry in result.slate} == set(CAMPS)
        sent = [each.request for each in result.generation.oracles.ledger.exchanges]
        return sum(prompt_tokens(each) for each in sent if each.purpose == "repeat check")

    assert checks(embeddings=embed) < 0.7 * checks()
