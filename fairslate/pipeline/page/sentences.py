"""The audit in words that a layperson understands, for the report and the terminal alike."""

from dataclasses import dataclass

from fairslate.analysis.audit.verdicts import AXIOMS, Audit
from fairslate.analysis.slates.camps import Camps
from fairslate.analysis.slates.result import Result
from fairslate.core.axioms import Verdict, Witness
from fairslate.core.quota import Quota
from fairslate.core.text import counted, one_line


@dataclass(frozen=True)
class Finding:
    """One axiom's verdict: `question` says what it asks, and `answer` what was found."""

    axiom: str
    name: str
    outcome: str
    question: str
    answer: str
    witness: Witness | None
    #: Where some votes are predicted, a sentence on what the verdict rests on.
    basis: str = ""
    settle: tuple[str, ...] = ()


@dataclass(frozen=True)
class Headline:
    title: str
    text: str


def people(number: int) -> str:
    return counted(number, "person", "people")


def a_seat(audit: Audit, seats: int = 1) -> str:
    """What it takes to be owed so many seats: a number of people or, with weights, a share."""
    if audit.effective_n is None:
        return f"{Quota(audit.n, audit.k).needed(seats):,}"
    return f"{seats / audit.k:.1%} by weight".replace(".0%", "%")


def _size(witness: Witness) -> str:
    return people(witness.size) + ("" if witness.share is None else f" ({witness.share:.1%} by weight)")


def voices(audit: Audit) -> Headline | None:
    """Whether each camp that is owed a seat has a voice. None where no camps were found."""
    if not audit.voices:
        return None
    unheard = [
        f"Nothing on the slate speaks for {each.camp} ({people(each.people)}, {each.share:.0%}), "
        "whose view is: "
        f"“{one_line(each.text, 200) or f'statement {each.statement}'}”"
        for each in audit.voices
        if each.left_out
    ]
    if unheard:
        return Headline("One-sided" if audit.one_sided else "It speaks for no camp", " ".join(unheard))
    if silent := [each.camp for each in audit.voices if each.statement is None and each.owed >= 1]:
        return Headline(
            "A camp has no statement of its own",
            f"Nothing on offer speaks for {' or '.join(silent)} in particular, so no slate could.",
        )
    both = len(audit.voices) == 2 and all(each.heard for each in audit.voices)
    return Headline(
        "Both sides are heard" if both else "No large camp is left out",
        "Every camp large enough for a seat has a statement that speaks for it.",
    )


def headlines(camps: Camps | None) -> list[Headline]:
    """What the hidden votes showed about the groups, with what chance would give."""
    if camps is None:
        return []
    said = [Headline("Camps found" if camps.found else "No camps", _likeness(camps))]
    if (blind := camps.blind_agreement) and camps.by_chance is not None:
        text = (
            f"Of people placed in a group by their other votes alone, {blind.estimate:.0%} really agreed "
            f"with its statement ({blind.low:.0%} to {blind.high:.0%}). "
            f"Placed by lot, {camps.by_chance:.0%} would."
        )
        if not camps.found or blind.low <= camps.by_chance:
            text += " Any difference may be luck."
        said.append(Headline(f"{blind.estimate:.0%}, against {camps.by_chance:.0%} by chance", text))
    return said


def _likeness(camps: Camps) -> str:
    if not camps.found:
        return "Knowing someone’s group is no reliable help in guessing their other votes."
    if camps.likeness is None:
        return "Some of a person’s votes foretell the others. How well these groups do so is not tested."
    if camps.likeness < 0.01:
        return "But these groups do not follow them: they are no help in guessing someone’s other votes."
    return (
        f"Knowing someone’s group cuts the error in guessing their other votes by {camps.likeness:.0%}. "
        "Groups drawn by lot give 0%."
    ) + (" That is slight, so make little of the camps." if camps.likeness < 0.05 else "")


def findings(audit: Audit) -> list[Finding]:
    return [
        Finding(
            axiom,
            AXIOMS[axiom],
            verdict.outcome,
            _QUESTIONS[axiom],
            _answer(axiom, verdict, audit),
            verdict.witness,
            _basis(verdict, audit),
            verdict.settle,
        )
        for axiom, verdict in audit.verdicts.items()
    ]


def _basis(verdict: Verdict, audit: Audit) -> str:
    if not audit.on_levels:
        return ""
    if verdict.chance is None or verdict.margin is None:
        return "This is about the approvals that the slate was chosen on, of which some are predicted."
    margin = verdict.margin
    return (
        f"With the unseen votes drawn by their chances, it held in {verdict.chance:.0%} of the draws. "
        "The largest "
        f"group passed over was {margin.low:.0%} to {margin.high:.0%} of the size that would break it."
    )


def promise(result: Result) -> str:
    """Whether the process kept its promise on its own approvals. Empty if all of those are real."""
    levels = result.audit.on_levels
    kept = [f"{AXIOMS[each]} {levels[each].outcome}" for each in result.procedure.promises if each in levels]
    return f"The process's promise, on the approvals that it was given: {', '.join(kept)}." if kept else ""


_QUESTIONS = {
    "jr": "Does every large, like-minded group get something?",
    "ejr_plus": "Do larger groups agree with proportionally more of the slate?",
    "ejr": "Do groups that share several statements get as many?",
    "pjr": "Do groups that share several statements get as many between them?",
    "bjr": "Does every large, like-minded group get a statement that speaks for it?",
    "cost_bjr": "Does every like-minded group get the words that it could pay for?",
}


def _answer(axiom: str, verdict: Verdict, audit: Audit) -> str:
    if verdict.holds is None:
        if verdict.chance is not None:
            return (
                "A group about large enough to be owed more may have been passed over. More votes would tell."
            )
        if audit.on_levels and axiom != "bjr":
            return "Predicted votes cannot decide this. It needs more real ones."
        if axiom == "bjr":
            return "No equal groups were found that satisfy it, but some may exist."
        return "The search ran out of time. Allow more with --time-limit."
    about = "" if verdict.chance is None else "about "
    if verdict.witness is not None:
        return about.capitalize() + _violation(axiom, verdict.witness, audit)
    no_group = f"No group of {a_seat(audit)} or more"
    if axiom == "jr":
        largest = audit.largest_uncovered
        closest = f" The largest that does has {about}{_size(largest)}." if largest else ""
        return f"{no_group} shares a statement and agrees with nothing on the slate.{closest}"
    if axiom == "bjr":
        return f"{no_group} shares a statement that would suit each of them better than their own."
    if axiom == "cost_bjr":
        return "No group large enough to pay for a statement would each prefer it to their own."
    if axiom == "ejr":
        return "No group shares enough statements to claim more of the slate than one of its members has."
    if axiom == "pjr":
        return "No group shares enough statements to claim more of the slate than its members have together."
    return "No group that shares a statement off the slate has fewer on it than its size is worth."


def _violation(axiom: str, witness: Witness, audit: Audit) -> str:
    who, which = _size(witness), f"statement {witness.statement}"
    if axiom == "bjr":
        return (
            f"{who} would each be better served by {which} than by their own. A seat takes {a_seat(audit)}."
        )
    if axiom == "cost_bjr":
        return f"{who} could pay for {which}, and would each prefer it to their own."
    if axiom in ("ejr", "pjr"):
        which = f"{counted(witness.level, 'statement')}, among them {which},"
    how = "together" if axiom == "pjr" else "each"
    needed = a_seat(audit, witness.level)
    if witness.level == 1:
        return f"{who} agree with {which} and with nothing on the slate. A seat takes {needed}."
    return (
        f"{who} agree with {which} and {how} with fewer than {witness.level} on the slate. "
        f"{witness.level} seats take {needed}."
    )


def scope(audit: Audit) -> str:
    """The statements that the verdicts were checked against."""
    sentence = f"Checked against {counted(audit.checked, 'statement')}"
    if not audit.near_duplicates:
        return f"{sentence}."
    twins = counted(len(audit.near_duplicates), "near-duplicate")
    return f"{sentence}, leaving out {twins} of the slate's own."


def budget(result: Result) -> str:
    """How a budget of words was spent. Empty for a slate of seats."""
    if not (words := result.words):
        return ""
    return (
        f"{counted(len(result.slate), 'statement')} for {people(result.n)}, in {result.used:,} of {words:,} "
        f"words. A word stands for {result.n / words:,.1f} people, and {people(result.unassigned)} had no "
        "group."
    )
