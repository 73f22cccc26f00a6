"""Choose a slate through the Mesa model, and assess it."""

from inspect import signature
from pathlib import Path
from typing import Any

from fairslate.analysis.slates.result import Result
from fairslate.api.select import check_scenario
from fairslate.core.queries import Process
from fairslate.core.scenario import Scenario
from fairslate.pipeline.evidence.kinds import estimate_cost
from fairslate.pipeline.naming import Ids
from fairslate.pipeline.options import run_options
from fairslate.pipeline.prepare import prepare_scenario
from fairslate.pipeline.steps import run_steps


def run(
    scenario: Scenario, k: int = 5, process: str | Process = "balanced", *,
    words: int | None = None, seed: int = 0, sample_size: int | None = None, fill: bool = True,
    strict: bool = False, pin: Ids = (), embeddings: Any = None, llm: Any = None, dry_run: bool = False,
    options: Any = None, options_method: Any = None, proposal: str | None = None,
    language: str | Path | None = None, withhold: Any = None, **settings: Any,
) -> Result | Any:  # fmt: skip
    """Choose k statements that represent the scenario's participants, and audit them.

    Args:
        process: a name, or your own generator function. Keywords that `run` does not know are its settings.
        words: a budget of words in place of k seats. A statement then stands for people by its length.
        fill: whether to fill the seats that the process leaves spare.
        strict: whether the slate's near-duplicates may challenge it in the audit.
        pin: statements that take a seat whatever the votes say.
        embeddings: `small`, `multilingual`, or a model, so that texts count by their meaning too.
            With `none`, a survey's written answers are grouped by their words, and nothing is downloaded.
        llm: `provider:model`, `local`, `local:MODEL` or a LangChain chat model, to write new statements.
        options: a list of options. The preferences between them in people's texts join their personae.
        proposal: what a survey's written answers are for or against, if its questions do not say.
        language: the report's, as a code such as `de` or a `.po` file. By default it is the statements'.
        withhold: a file or list of texts. Written answers that hold one are counted, but never quoted.
        settings: also the command's other options, such as `proxy`, `judge`, `base_url` and `max_calls`.

    Returns:
        A `Result`, whose `save` writes the report. With `dry_run`, an estimate of what would be sent.
    """
    check_scenario(scenario)
    checked = run_options(
        scenario, k, process, signature(run).parameters, words=words, pin=pin, fill=fill, seed=seed,
        strict=strict, sample_size=sample_size, llm=llm, dry_run=dry_run, proposal=proposal,
        language=language, local_models=embeddings not in ("none", "tfidf"), **settings,
    )  # fmt: skip
    scenario, cost = prepare_scenario(scenario, checked, embeddings, options, options_method, withhold)
    return estimate_cost(scenario, checked) + cost if dry_run else run_steps(scenario, checked)
