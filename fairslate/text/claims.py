"""Turn English questions and headings into claims, which an answer can bear out or contradict."""

import re

from fairslate.text.sentences import sentences, word_count

_AUXILIARY = r"(?:should|must|ought|will|would|can|is|are)"
_VERBS = (
    "be have do get go make take give keep stay put pay build close open ban allow introduce increase reduce "
    "raise cut spend provide adopt abolish end stop bring offer require remain continue become sell replace"
)
_LEAD_IN = re.compile(
    r"^(?:(?:yes|no|well|honestly|personally|overall|frankly|also|however|nevertheless|basically"
    r"|for me|to be honest|in my (?:opinion|view))"
    r" ?[,:] +|(?:i|we) (?:(?:do|really|strongly|just|also|personally) )*"
    r"(?:think|feel|believe)(?: that| like)? +"
    r"(?!about|of|in |so\b|as ))+(?=\S+ \S+ \S)",
    re.IGNORECASE,
)
# A clause may come before the question, unless it is the start of an open one.
_PREAMBLE = r"(?:(?!.*\b(?:what|which|who|how|why|where)\b.*, should\b).*[,:] )?"
# Each turns a question that can be answered yes or no into the claim that a yes makes.
_QUESTIONS = [
    (
        re.compile(rf"{_PREAMBLE}(?:to what extent |how (?:far|much|strongly) )?{pattern}", re.IGNORECASE),
        claim,
    )
    for pattern, claim in (
        (
            r"(?:do|would) you (?:support|favou?r|agree)(?: or \w+)?(?: with)? (?!that|or )(.+)",
            r"I support \1",
        ),
        (r"(?:are you (?:in favou?r of|for or against)|would you like to see) (.+)", r"I support \1"),
        (r"is (.+) (a good idea|needed|necessary|fair|acceptable|justified)", r"\1 is \2"),
        (rf"do you (?:think|believe|feel|agree)(?: or \w+)?(?: that)? (.+ {_AUXILIARY} .+)", r"\1"),
        (
            r"what .+ (?:of|on|about) ((?:the|our) (?:proposed .+|(?:proposal|plan)s? (?:to|for) .+))",
            r"I support \1",
        ),
        (r"should (we|i|they|it|there) (.+)", r"\1 should \2"),
        (
            rf"should ((?:\S+ ){{1,14}}?)(?<!the )(?<! to )((?:{'|'.join(_VERBS.split())})\b.*)",
            r"\1should \2",
        ),
        (r"should ((?:the |an? |our )?\S+(?-i: [A-Z]\S*)*) (.+)", r"\1 should \2"),
    )
]
_PROMPT = re.compile(
    r"^(?:please|what|which|why|how|wh[eo]\w*|any|other|if|tell|describe|explain|list|give|reasons?|things?)\b"
    r"|\byour?\b|\?|:$",
    re.IGNORECASE,
)
_ASSERTS = re.compile(
    rf"\w (?:{_AUXILIARY}|cannot|has|have|needs?|\w+n.t)\b \w|\w \w+s more .+ than\b", re.IGNORECASE
)
_STANCES = (
    (r"(?:supports?|supporting|in favou?r|agrees?|for)(?: (?:for|of|with))? ", "I support "),
    (
        r"(?:opposes?|opposing|opposed|opposition|against|objects?|objections?|disagrees?)(?: to| with)? ",
        "I oppose ",
    ),
)
_ACTS = re.compile(r"\w (?<!and )\w+[^\Wsu]s (?!(?:and|or|of|in|on|at|for|to|about|near)\b)\w")
_OPENS_A_CLAUSE = re.compile(
    rf"^(?:i|we|please|fix|let|{'|'.join(_VERBS.split())}) \w|\w (?:was|were|does|do|did|could) \w",
    re.IGNORECASE,
)
_ABOUT_OTHERS = re.compile(
    r"\b(?:others|(?:some|other) people|someone|the other side)\b.{0,30}\b(?:disagree|object|oppose)\b"
    r"|\barguments? against your?\b",
    re.IGNORECASE,
)
_SHORTEST_CLAIM = 5


def without_lead_in(sentence: str) -> str:
    """The sentence from where its point begins.

    >>> without_lead_in("Honestly, I think that the buses are too dear.")
    'the buses are too dear.'
    """
    return _LEAD_IN.sub("", sentence)


def proposal_in(question: str) -> str:
    """What a question asks people to be for or against, as a sentence. It is empty for an open question.

    >>> proposal_in("Should the High Street be closed to cars? Say why.")
    'The High Street should be closed to cars.'
    >>> proposal_in("We have a plan to shut the pool. Do you support this plan?")
    'I support the plan to shut the pool.'
    >>> proposal_in("What should change?")
    ''
    """
    parts = sentences(question)
    for at, part in enumerate(parts):
        asked = re.sub(r", (?:in|on|at|which|who) [^,]+,|(?:,? and why)?\W*$", "", part)
        for pattern, claim in _QUESTIONS:
            if found := pattern.fullmatch(asked):
                claim = re.sub(r",? or (?:not|(?:il|un|dis)\w+)$", "", found.expand(claim))
                return _as_sentence(_spell_out(claim, " ".join(parts[:at])))
    return (
        question.strip()
        if len(parts) == 1 and _ASSERTS.search(question) and not _PROMPT.search(question)
        else ""
    )


def _spell_out(claim: str, before: str) -> str:
    """The claim with what "this plan" or "such shops" refers to, since the judge reads the claim alone."""

    def spelt(reference: re.Match[str]) -> str:
        described = re.findall(rf"\b{reference[2]} (?:that|which|who|to|for|of|on) [^.,;:?!]+", before)
        return "the " * (reference[1] != "such") + described[-1] if described else reference[0]

    return re.sub(r"\b(such|this|these|those) (\w+)$", spelt, claim)


def asks_about_others(question: str) -> bool:
    """Whether the answers to a question tell of views that the writer does not hold.

    >>> asks_about_others("Why might others disagree with you?"), asks_about_others("Why do you disagree?")
    (True, False)
    """
    return bool(_ABOUT_OTHERS.search(question))


def negation_of(claim: str) -> str:
    """The opposite claim. Where no rule fits, as in another language, the claim is called untrue.

    >>> negation_of("We should ban cars."), negation_of("I support the plan.")
    ('We should not ban cars.', 'I oppose the plan.')
    """
    rules = (
        (r"^I support\b", "I oppose"),
        (r"^I oppose\b", "I support"),
        (rf"\b({_AUXILIARY})(?: not\b|n.t\b)", r"\1"),
        (rf"(?<=\w )({_AUXILIARY})\b", r"\1 not"),
    )
    for pattern, opposite in rules:
        if re.search(pattern, claim):
            return re.sub(pattern, opposite, claim, count=1)
    return f"It is not true that {claim[:1].lower()}{claim[1:]}"


def claim_in(heading: str) -> str:
    """What a heading asserts, as a sentence. It is empty for a heading that only names a subject.

    >>> claim_in("Opposes the cycle lane"), claim_in("Parking and traffic")
    ('I oppose the cycle lane.', '')
    """
    for pattern, opening in _STANCES:
        if found := re.match(pattern, heading, re.IGNORECASE):
            return _as_sentence(opening + heading[found.end() :])
    return heading if has_verb(heading) or word_count(heading) >= _SHORTEST_CLAIM else ""


def has_verb(text: str) -> bool:
    """Whether a text shows one of the usual signs of an English clause, and so is more than a fragment."""
    return any(sign.search(text) for sign in (_ASSERTS, _ACTS, _OPENS_A_CLAUSE))


def _as_sentence(claim: str) -> str:
    return f"{claim[:1].upper()}{claim[1:].rstrip('.')}."
