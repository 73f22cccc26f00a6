"""A run's result, as the terminal shows it."""

from pathlib import Path

from fairslate.analysis import sentences
from fairslate.analysis.plots.slates import seat_label
from fairslate.analysis.report.page import percent
from fairslate.analysis.result import Entry, Result
from fairslate.cli.console import paragraph, say
from fairslate.core.text import counted


def show_result(result: Result, report: Path) -> None:
    source = result.scenario.source
    if source.title:
        paragraph(source.title)
    if source.fictional:
        say("A fictional example: the texts are model-written, and any votes are simulated.")
    say(f"{sentences.people(result.n)}, {counted(result.k, 'seat')}, process {result.process}")
    for place, entry in enumerate(result.slate):
        say()
        paragraph(entry.text or f"Statement {entry.id}", f"{seat_label(place):>2}  ")
        paragraph(_facts(entry, result.scenario.ballots is not None), "    ")
    say()
    if share := result.represented:
        basis = f"{percent(share.low)} to {percent(share.high)}, tested on hidden votes"
        paragraph(
            f"{percent(share.estimate)} agree with the statement that stands for them "
            f"({basis if share.low < share.high else 'a count of real votes'})."
        )
    promises = result.procedure.promises
    findings = sorted(sentences.findings(result.audit), key=lambda each: each.axiom not in promises)
    verdicts = [
        f"{each.name} {each.outcome}{'' if each.axiom in promises else ' (not promised)'}"
        for each in findings
    ]
    basis = ", with unseen votes predicted" if result.audit.plausible or result.generation else ""
    paragraph(f"Audit{basis}: {', '.join(verdicts)}.")
    say(f"Report: {report}")


def _facts(entry: Entry, ballots: bool) -> str:
    votes = entry.votes
    if not votes.total:
        real = "no real votes yet"
    elif ballots:
        real = f"{votes.agree:,} approved"
    else:
        real = f"real votes: {votes.agree:,} agree, {votes.disagree:,} disagree, {votes.passed:,} pass"
    marks = [
        *(["written by a model"] if entry.origin == "generated" else []),
        *([f"{entry.seats} seats"] if entry.seats > 1 else []),
        *(["fills a spare seat"] if entry.filled else []),
    ]
    return "; ".join([f"id {entry.id}", real, *marks])
