import pytest
from matplotlib.figure import Figure

from fairslate.api.experiment import experiment
from fairslate.models import ModelSettings
from tests.scripted_town import InProcess, is_approval, is_writing, poll, survey, town_model


def study(name, scenario, script=town_model, **settings):
    model = InProcess(script)
    result = experiment(name, [scenario], settings=settings, llm=ModelSettings(model, cache=False))
    low, high = experiment(name, [scenario], settings=settings, llm=model, dry_run=True).calls
    # Identical prompts are sent once, so the real count may fall below the low figure.
    assert low / 4 <= len(model.calls) <= high
    return result.findings


def test_approval_accuracy_is_balanced_and_hides_the_votes_it_tests():
    def cheat(call):
        persona, _, statement = call.last.rpartition("Statement: <statement>")
        assert statement.removesuffix("</statement>") not in persona
        return town_model(call)

    def accuracy(script):
        table = study("approval-accuracy", poll(60), script, people=10, known=[8]).tables[0].frame
        return dict(zip(table["predictor"], table["mean"], strict=True))

    assert min(accuracy(cheat).values()) > 0.7
    assert accuracy(lambda call: "5")["InProcess"] == 0.5


@pytest.mark.parametrize(("grade", "outcome"), [("5", "win"), ("1", "loss")])
def test_generation_quality_compares_with_the_best_input(grade, outcome):
    def script(call):
        if is_writing(call):
            return "We all like it here."
        return grade if is_approval(call) and "like it here" in call.last else town_model(call)

    rows = study("generation-quality", survey(12), script, sizes=[8], repeats=2).rows
    assert list(rows["outcome"]) == [outcome] * 2


def test_exclusion_shows_repeats_only_without_enforcement():
    rows = study("exclusion", survey(8), people=8, steps=3, repeats=1).rows.query("step > 1")
    off, on = (rows[rows["enforcement"] == each] for each in ("off", "on"))
    assert off["repeat"].tolist() == [1, 1]
    assert on["gave_up"].tolist() == [True, True]


@pytest.mark.parametrize("name", ["approval-accuracy", "generation-quality", "exclusion"])
def test_with_no_model_a_quick_study_says_so(name):
    findings = experiment(name, quick=True).findings
    assert "--llm" in " ".join(findings.summary)
    for chart in findings.charts:
        axes = Figure().subplots()
        assert chart.draw(ax=axes).has_data()
