"""Critique and revision in `run`. The model is scripted, so this tests plumbing."""

from dataclasses import replace

import numpy as np
import pytest

import fairslate
from fairslate.core.statement import Statement
from fairslate.models import ModelSettings
from fairslate.oracles.generative.assembly import model_oracles
from tests.scripted_town import InProcess, camp_of, is_approval, is_writing, poll, town_model


def reviser(call):
    """Its first drafts are off the point, and only a revision meets the objections."""
    if "object to it" in call.last:
        return "I would rather it were bolder."
    if "<objection>" in call.last:
        return f"Statement: We should double what is spent on {camp_of(call.last.rpartition('<draft>')[2])}."
    if is_approval(call) and "were bolder" in call.last:
        raise AssertionError("An objection is not a participant's own text.")
    return "Statement: The weather is fine today." if is_writing(call) else town_model(call)


def test_proxies_object_and_a_better_revision_takes_the_seat(tmp_path):
    model = InProcess(reviser)
    options = {"llm": model, "cache": False, "candidates": 1, "per_call": 1, "held_out": 60, "panel": 40}
    estimate = fairslate.run(poll(80), 4, revises=2, dry_run=True, **options)
    result = fairslate.run(poll(80), 4, revises=2, **options)
    attempts = result.to_json()["generation"]["revisions"]
    won = [each for each in attempts if each["outcome"] == "seated"]
    assert len(attempts) == 2 and won and result.audit.bjr.holds is not False
    assert {each["revision"]["text"] for each in won} <= {entry.text for entry in result.slate}
    assert all(each["for_revision"] > each["for_draft"] for each in won)
    assert len(model.calls) <= estimate.calls[1]
    result.save(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "I would rather it were bolder." in page and "the revision took the seat" in page


@pytest.mark.parametrize("options", [{}, {"llm": InProcess(), "words": 40}])
def test_revising_needs_a_writer_and_seats(options):
    with pytest.raises(fairslate.InputError, match="revises"):
        fairslate.run(poll(40), revises=1, **options)


def test_english_may_be_written_about_coded_columns():
    scenario = poll(40)
    coded = [Statement(each.id, f"Q{each.id}_1") for each in scenario.statements]
    model = InProcess(lambda call: "Statement: The town should be open to all." if is_writing(call) else "3")
    oracles = model_oracles(replace(scenario, statements=coded), ModelSettings(model, cache=False))
    assert [each.text for each in oracles.writer.write([np.arange(10)])] == [
        "The town should be open to all."
    ]
