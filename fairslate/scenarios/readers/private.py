"""Columns that identify a person, or that a form tool added. They are never part of a persona."""

import re
from collections.abc import Sequence

from fairslate.privacy.lists import name_lists
from fairslate.scenarios.readers.tables import header_key

_BOOKKEEPING = """
    timestamp, datetime, date, time, created, created at, modified, updated at, submitted,
    submitted at, submit date, submission date, submission time, start time,
    completion time, last modified time, start date, end date, recorded date, status,
    response type, progress, duration, duration (in seconds), finished,
    distribution channel, user language, collector id, custom data 1, total score,
    total points, quiz feedback, zeitstempel, horodateur, marca temporal,
    carimbo de data/hora, tijdstempel, 時間戳記, 时间戳记, タイムスタンプ, group-id, n-comments, n-votes,
    n-agree, n-disagree, important, importance, is-seed, index, unnamed: 0,
    location accuracy, response set, last page, lastpage, start language, seed, date submitted,
    date started, date last action, datestamp, referrer url, start date (utc), stage date (utc),
    submit date (utc), network id, tags, ending, last update date, submission id, created date,
    last modified date, submitted date, citizen space version, consultation state, survey state,
    activity state, browser identification, visited pages, start, end, today, deviceid, instance id,
    startzeit, fertigstellungszeit, heure de début, heure de fin, hora de inicio, hora de finalización
"""
_BOOKKEEPING_KEYS = frozenset(header_key(name) for name in _BOOKKEEPING.split(","))
# Timers, display order, fraud scores, browser details, quiz marks, and KoboToolbox's own fields.
_ADDED_BY_TOOL = re.compile(
    r".*(\b|_)(First Click|Last Click|Page Submit|Click Count|Display Order|DO)([-_].*)?|"
    r"Q_[A-Z][A-Za-z]{3}\w*|.*Meta Info.*|(Total|Group|Question) time\b.*"
    r"|(Points|Feedback) - .*|.*\[(Score|Feedback)\]|_[a-z_]+"
    # A platform's own sentiment labels, counters and sort numbers.
    r"|(?i:\S*[_/]sentiment\S*|sentiment[_/ ](score|label)|\S*[_/ ](order|count)|cached_\w+|"
    r"sort|(dis)?likes|replies|followers|(up|down)[ _-]?votes|duplicate comments)"
)
_WEIGHT = re.compile(
    r"(survey|sample|sampling|final|design|person|pop|post|psp|p|d|an|base|raked?|common)?"
    r"(weight|wt|wgt|wght)s?(w?\d+|final|pop|raked?|adj|pre|post|trimmed)*|gewicht(ung)?|poids|pondération"
)
_IDENTIFYING = (
    r"(first|last|full|given|family|user|nick|sur|fore|display|screen)? ?names?|"
    r"e ?mail|mail|(tele|cell ?)?phone|"
    r"mobile|post ?code|postal code|zip ?code|tel|fax|address|street|"
    r"ip|latitude|longitude|lat|lon|lng|gps|birthday|birth ?date|date of birth|"
    r"dob|ssn|passport|iban|signature|initials|contact|handle|twitter|linkedin|whatsapp|xid|id|uuid|token|login|"
    r"speaker|interview(ee)?|ipaddr|"
    r"password|recipient|(external|student|employee|staff|account|membership) (data )?(reference|number)|"
    r"(vor|nach|benutzer)name|adresse|anschrift|telefon\w*|geburtsdatum|nom|prénom|courriel|téléphone|"
    r"nombre|apellidos?|correo|teléfono|dirección|naam|nome|cognome"
)
_SHORT_HEADER = re.compile(
    rf"\b({_IDENTIFYING})\b|姓名|名字|氏名|名前|電話|电话|手機|手机|郵件|邮件|邮箱|信箱|地址|住所|身[分份][證证]"
)
_ASKS_FOR_IT = re.compile(
    r"\b(your|ihre?n?|deine?n?|votre|ton|su|tu) (\w+ ){0,2}?"
    r"(name|surname|e ?mail|phone|mobile number|post ?code|zip code|(?<!to )address|contact details|"
    r"date of birth|nom|nombre|correo)\b"
    r"|^(e ?mail|name|phone)\b|\b(e ?mail address|phone number|call you|contact you|reach you)\b"
)
_EMAIL = re.compile(r"[^\s@]@[\w-]+\.[\w.-]*\w")
_NUMBER_OR_ADDRESS = re.compile(
    r"(\d{1,3}\.){3}\d{1,3}|([0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}|"
    r"(?!\d+\.\d+$)(?=(\D*\d){9})\+?[\d ()./-]{9,20}|https?://\S+",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T,].{0,30})?")


def is_bookkeeping(header: str, values: Sequence[str] = ()) -> bool:
    """Whether a column records how a row was collected: its time, its progress."""
    dates = sum(bool(_DATE.fullmatch(value)) for value in values)
    named = header_key(header) in _BOOKKEEPING_KEYS or _ADDED_BY_TOOL.fullmatch(header[-300:])
    return bool(named) or dates * 2 > len(values)


def is_weight(header: str) -> bool:
    return bool(_WEIGHT.fullmatch(header_key(header)))


def is_private(header: str, values: Sequence[str] = ()) -> bool:
    """Whether a column could identify someone, by its header or by its distinct, non-empty ``values``.

    >>> is_private("What is your full name?"), is_private("How should we address traffic?")
    (True, False)
    """
    words = (
        re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=IP)(?=A)", " ", header)).casefold().strip()
    )
    short = len(words.split()) <= 4 and len(words) <= 40
    return bool((short and _SHORT_HEADER.search(words)) or _ASKS_FOR_IT.search(words)) or holds_contacts(
        values
    )


def holds_contacts(values: Sequence[str]) -> bool:
    """Whether many of these are e-mail addresses, phone numbers, network addresses or links."""
    found = sum(len(v) < 100 and bool(_EMAIL.search(v) or _NUMBER_OR_ADDRESS.fullmatch(v)) for v in values)
    return found > 0 and found * 4 >= len(values)


def identifies_people(ids: Sequence[str]) -> bool:
    """Whether participant ids are really e-mail addresses, phone numbers or names, rather than codes."""
    sample = [name for name in ids[:2000] if len(name) < 100]
    names = sum(" " in name and name[0].isupper() and not any(map(str.isdigit, name)) for name in sample)
    names += sum(
        bool(re.fullmatch(r"(\+|0)[\d ()-]{9,18}|[^\W\d_]{2,}[._][^\W\d_]{3,}\d{0,4}", name))
        for name in sample
    )
    words = [
        found[1].lower() for name in sample if (found := re.fullmatch(r"([^\W\d_]{3,})\W?\d{0,4}", name))
    ]
    if len(set(words)) * 2 > len(sample) >= 10:
        names += sum(word in name_lists().given or word[1:] in name_lists().surnames for word in words)
    return names * 2 > len(sample) or any("@" in name and _EMAIL.search(name) for name in ids)
