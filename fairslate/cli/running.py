"""What `run` and `demo` share: choose a slate, save it and show it."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairslate.cli import console
from fairslate.core.files import check_writable
from fairslate.core.text import counted
from fairslate.models.estimate import CostEstimate

if TYPE_CHECKING:
    from fairslate.core.scenario import Scenario


def run_and_show(
    read: Callable[[], "Scenario"],
    out: Path,
    *,
    as_json: bool,
    save_approvals: bool = False,
    foreword: Path | None = None,
    docx: bool = False,
    pin: list[str] | None = None,
    **options: Any,
) -> None:
    """`options` are keywords of `fairslate.run`."""
    check_writable(out)
    if options.get("llm") is None:
        # The matrices are thin, so OpenBLAS's threads would only spin. NumPy reads this as it loads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with console.showing_progress():
        from fairslate.pipeline.page.foreword import foreword_html

        foreword_html(foreword)  # A missing file should not cost a run.
        scenario = read()
        from fairslate.api.run import run

        result = run(scenario, pin=",".join(pin or ()), **options)
        if not isinstance(result, CostEstimate):
            report = result.save(out, save_approvals=save_approvals, foreword=foreword, docx=docx)
    if isinstance(result, CostEstimate):
        show_estimate(result, as_json, options)
    elif as_json:
        console.print_json(result.to_json())
        for warning in result.warnings:
            console.warn(f"Warning: {warning}")
    else:
        from fairslate.cli.run_summary import show_result

        show_result(result, report)
        if result.generation:
            _show_generation(result.generation.to_json())


def show_estimate(estimate: CostEstimate, as_json: bool, options: Mapping[str, Any]) -> None:
    prices = options.get("price_in"), options.get("price_out")
    console.print_json(estimate.to_json(*prices)) if as_json else console.say(estimate.describe(*prices))


def _show_generation(facts: Mapping[str, Any]) -> None:
    usage, check = facts["usage"], facts.get("judge_check", {})
    console.say()
    work = (
        f"{facts['writer']} wrote {counted(facts['written'], 'statement')}, and {facts['judge']} judged."
        if facts["writer"]
        else f"{facts['judge']} judged {counted(facts['candidates'], 'passage')} of people’s own words."
    )
    console.paragraph(
        f"{work} That took {counted(usage['model_calls'], 'model call')}, {usage['input_tokens']:,} "
        f"tokens in and {usage['output_tokens']:,} out. "
        f"The cache gave {counted(usage['cached_calls'], 'answer')}."
    )
    if check.get("verdict") == "trusted":
        console.paragraph(
            f"On {check['held_out']:,} held-out real votes, the judge was {check['accuracy']:.0%} right "
            f"(AUC {check['auc']['estimate']:.2f})."
        )
    for note in facts["notes"]:
        console.paragraph(note)
