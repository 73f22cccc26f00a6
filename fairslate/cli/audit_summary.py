"""An audit, as the terminal shows it."""

from fairslate.analysis.audit.verdicts import Audit
from fairslate.cli.console import paragraph, say
from fairslate.core.text import counted
from fairslate.pipeline.page import sentences
from fairslate.report.page import percent


def show_audit(audit: Audit) -> None:
    say(
        f"{sentences.people(audit.n)} and {counted(audit.k, 'seat')}: a seat takes {sentences.a_seat(audit)}."
    )
    if voices := sentences.voices(audit):
        say()
        paragraph(f"{voices.title}. {voices.text}")
        for each in audit.voices:
            paragraph(
                f"{each.camp}: {sentences.people(each.people)} ({each.share:.0%}), worth "
                f"{each.owed:.1f} seats. "
                f"It has {each.seats}.",
                "  ",
            )
    for finding in sentences.findings(audit):
        say()
        paragraph(f"{finding.name} {finding.outcome}. {finding.answer}")
        if finding.witness:
            listed = finding.witness.participants[:12]
            more = (
                f" and {finding.witness.size - len(listed):,} more"
                if finding.witness.size > len(listed)
                else ""
            )
            paragraph(f"Participants {', '.join(listed)}{more}.", "  ")
        if finding.plausible is not None:
            paragraph(
                f"It holds in {percent(finding.plausible)} of plausible completions of the unseen votes.",
                "  ",
            )
    say()
    paragraph(f"{percent(audit.coverage)} approve something on the slate. {sentences.scope(audit)}")
    if audit.plausible:
        say("Real votes were used where there are any, and predictions elsewhere.")
