"""A run's result, as the terminal shows it."""

from pathlib import Path

from fairslate.analysis.audit.verdicts import AXIOMS
from fairslate.analysis.slates.beyond_the_slate import most_agreed
from fairslate.analysis.slates.layout import seat_label
from fairslate.analysis.slates.result import Entry, Result
from fairslate.cli.console import paragraph, say
from fairslate.core.text import counted, one_line
from fairslate.pipeline.page import sentences


def show_result(result: Result, report: Path) -> None:
    source = result.scenario.source
    if source.title:
        paragraph(source.title)
    if source.fictional:
        say("A fictional example: the texts are model-written, and any votes are simulated.")
    seats = f"{sentences.people(result.n)}, {counted(result.k, 'seat')}, process {result.process}"
    paragraph((sentences.budget(result) or seats) if result.audit.verdicts else sentences.people(result.n))
    if effective := result.audit.effective_n:
        paragraph(
            f"People are weighted, and count as {effective:,.0f} equal ones would. Votes below are "
            "unweighted."
        )
    for warning in result.warnings:
        paragraph(warning, "Warning: ")
    if result.camps and not result.camps.found:
        say("\nMost agreed with:")
        for each in most_agreed(result.scenario, result.pool):
            words = each.statement.text or f"Statement {each.statement.id}"
            paragraph(f"{words} ({each.votes.agree:,} of {each.votes.total:,} agree)", " -  ")
    if headlines := sentences.headlines(result.camps):
        say()
        paragraph(" ".join([f"{headlines[0].title}.", *(each.text for each in headlines)]))
    for place, entry in enumerate(result.slate):
        say()
        paragraph(entry.text or f"Statement {entry.id}", f"{seat_label(place):>2}  ")
        if entry.statement.question:
            paragraph(f"In answer to: {one_line(entry.statement.question, 170)}", "    ")
        paragraph(_facts(entry, result), "    ")
    say()
    if result.audit.verdicts:
        _show_audit(result)
    if (voices := sentences.voices(result.audit)) and any(each.left_out for each in result.audit.voices):
        paragraph(f"{voices.title}. {voices.text}")
    if free := result.unpinned:
        paragraph(
            f"Without the pins the slate is {', '.join(free.slate.ids)}, and about "
            f"{free.agreeing:.0%} would agree "
            f"with their own statement, against {free.agreeing_with_pins:.0%} here."
        )
    if result.without_blocs:
        paragraph(
            f"Without the ballots that are too alike, the slate is {', '.join(result.without_blocs.ids)}."
        )
    say(f"Report: {report}")


def _show_audit(result: Result) -> None:
    audit, promises = result.audit, result.procedure.promises
    # With predicted votes, only the verdicts that have a chance are about people.
    shown = {
        axiom: each
        for axiom, each in audit.verdicts.items()
        if not audit.on_levels or axiom in audit.plausible
    }
    verdicts = [
        f"{AXIOMS[axiom]} {shown[axiom].outcome}{'' if axiom in promises else ' (not promised)'}"
        for axiom in sorted(shown, key=lambda axiom: axiom not in promises)
    ]
    paragraph(f"Audit{', with unseen votes predicted' * bool(audit.on_levels)}: {', '.join(verdicts)}.")
    if promise := sentences.promise(result):
        paragraph(promise)
    if audit.jr is not None and audit.jr.settle:
        paragraph(f"More votes on {', '.join(audit.jr.settle)} would settle JR. They are on ballot.csv.")
    if result.proxy and result.proxy.attributes:
        paragraph(
            f"The predictions use {counted(len(result.proxy.attributes), 'attribute')} beside the votes."
        )


def _facts(entry: Entry, result: Result) -> str:
    votes = entry.votes
    if not votes.total:
        real = "no real votes yet"
    elif result.scenario.ballots is not None:
        real = f"{votes.agree:,} approved"
    else:
        real = f"real votes: {votes.agree:,} agree, {votes.disagree:,} disagree, {votes.passed:,} pass"
    marks = [
        *(["written by a model"] if entry.origin == "generated" else []),
        *([f"{entry.seats} seats"] if entry.seats > 1 and not result.words else []),
        *([f"for {sentences.people(len(entry.group))}"] if result.words and not entry.filled else []),
        *(["pinned"] if entry.pinned else []),
        *(["fills spare words" if result.words else "fills a spare seat"] if entry.filled else []),
    ]
    return "; ".join([f"id {entry.id}", real, *marks])
