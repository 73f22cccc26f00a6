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
            paragraph(
                f"{'Likeliest members:' if finding.basis else 'Participants'} {', '.join(listed)}{more}.",
                "  ",
            )
        if finding.basis:
            paragraph(finding.basis, "  ")
        if finding.settle:
            paragraph(f"To settle it, gather more votes on: {', '.join(finding.settle)}.", "  ")
    say()
    span = audit.coverage_range
    within = f" (probably {span.low:.0%} to {span.high:.0%})" if span else ""
    paragraph(f"{percent(audit.coverage)}{within} approve something on the slate. {sentences.scope(audit)}")
    if audit.plausible:
        say("Real votes were used where there are any, and predictions elsewhere.")
