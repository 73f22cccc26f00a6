"""Tell "n/a", "no comment" and the like from an answer."""

import re

from fairslate.text.terms import fold_case

_NON_ANSWER = re.compile(
    r"(?:really |no )?(?:"
    r"n ?a|nil|null|none(?: (?:given|provided))?|no|nope|blank"
    r"|nothing(?: (?:really|else|more|further|to (?:add|say)|comes to mind))?"
    r"|idk|dunno|unsure|(?:no|nothing) (?:further |other |more )?(?:comments?|opinions?|idea|answer|response"
    r"|thoughts|thanks)"
    r"|(?:do ?n ?t|do not) (?:know|have (?:any|one|an opinion))|not (?:sure|applicable|answered|really)"
    r"|not (?:provided|given|stated|specified)|(?:do ?n ?t|do not) understand(?: the question)?"
    r"|(?:see|as|same as) above|ditto|skip|pass|test|x+"
    r"|k ?a|nein|non|keine(?: angaben?| ahnung)?|nichts|weiss nicht|rien|aucune?|ras"
    r"|(?:je ne )?sais pas|sans (?:avis|objet)"
    r"|nada|ningun[oa]|no (?:lo )?sé?e?|sin comentarios|nvt|geen|niente|nessuno"
    r"|无|無|没有|沒有|不知道|[没沒无無]有?意[见見]|特?に?なし|わからない"
    r")(?: (?:at this time|at the moment|for now|really|thanks|thank you))?"
)


def is_non_answer(text: str) -> bool:
    """Punctuation alone is no answer. Emoji are answers.

    >>> [is_non_answer(text) for text in ("N/A.", "I don't know", "???", "No", "None of them work", "👍")]
    [True, True, True, True, False, False]
    """
    if len(text) > 60:
        return False
    words = " ".join(re.findall(r"\w+", fold_case(text)))
    if not words:
        return all(character.isascii() or character in "…–—。？！" for character in text)
    return bool(_NON_ANSWER.fullmatch(re.sub("^(i (?:have |am |m )?)", "", words)))
