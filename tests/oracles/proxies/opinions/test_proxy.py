import numpy as np
import pytest

import fairslate
from fairslate.core.names import choose
from fairslate.core.persona import Answer, Persona
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import Votes
from fairslate.models import connect
from fairslate.oracles.proxies import PROXIES, ApprovalQuestion, ProxyContext
from fairslate.oracles.proxies.opinions.recipe import RECIPES
from tests.opinion_surveys import obedient
from tests.scripted_server import ScriptedServer
from tests.scripted_town import is_approval, survey, town_model


@pytest.fixture(scope="module")
def scenario():
    """Even people agree with even statements. The first two have not seen statement 0."""
    votes = np.where(np.add.outer(range(20), range(8)) % 2, -1.0, 1.0)
    votes[:2, 0] = np.nan
    statements = [Statement(str(j), f"Plan {j} is good.") for j in range(8)]
    return Scenario([f"p{i}" for i in range(20)], statements, votes=Votes.from_matrix(votes))


def proxy(name, scenario, server=None):
    return choose("proxy", name, PROXIES)(ProxyContext(scenario, lambda: connect(server.settings())))


def test_population_needs_no_model(scenario):
    statements = [scenario.statements[0], Statement("new", "Try something else.", "generated")]
    chances = proxy("population", scenario).chances(
        [ApprovalQuestion(scenario.persona(i), s) for s in statements for i in (0, 1)]
    )
    assert chances[0] > 0.8 > 0.2 > chances[1]
    assert np.isfinite(chances).all()


def test_every_prompting_method_is_a_proxy(scenario):
    asked = [ApprovalQuestion(scenario.persona(0), scenario.statements[0])]
    with ScriptedServer(obedient("Answer: C")) as server:
        for name in RECIPES:
            assert 0 < proxy(name, scenario, server).chances(asked)[0] < 0.5
    assert any("Plan 2 is good. → Agree" in call.prompt for call in server.calls)


def test_free_text_is_history_and_no_answer_is_missing(scenario):
    persona = Persona("ann", answers=(Answer("ann", "Buses come first.", "What matters?"),))
    with ScriptedServer(["It cannot be determined."]) as server:
        chances = proxy("choire", scenario, server).chances(
            [ApprovalQuestion(persona, scenario.statements[0])]
        )
    assert np.isnan(chances[0])
    assert "What matters? → Buses come first." in server.calls[0].prompt


def test_a_run_takes_choire_as_its_proxy():
    def script(call):
        if "You forecast survey answers" not in call.prompt:
            return town_model(call)
        return obedient(lambda prompt: "Answer: A" if len(prompt) % 2 else "Answer: C")(call)

    with ScriptedServer(script) as server:
        result = fairslate.run(survey(4), 2, proxy="choire", candidates=1, **vars(server.settings()))
    assert len(result.to_json()["slate"]) == 2
    assert any("in turn" in call.prompt for call in server.calls)
    assert not any(is_approval(call) for call in server.calls)
