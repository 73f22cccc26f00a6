"""Find contact details and addresses in a text, by their shape."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Detail(NamedTuple):
    """The characters from `start` to `end` are a personal detail of this `kind`."""

    start: int
    end: int
    kind: str


_AT, _DOT = r"\s*[\[(]at[\])]\s*", r"\s*[\[(]dot[\])]\s*|\sdot\s"
_EMAIL = re.compile(
    rf"(?<![\w.+'-])[\w.+'-]{{1,64}}(?:\s?[@＠]\s?|{_AT})"
    rf"[\w-]+(?:(?:\.|{_DOT})[a-z0-9-]*[a-z]{{2}})+"
    rf"|\b\w+(?:(?:\.|{_DOT})\w+){{0,3}}\sat\s[\w-]+(?:(?:{_DOT})[a-z]{{2,6}})+\b(?!\sat\s\w+(?:{_DOT}))"
    r"|\b[\w.]{1,40}\sat\s(?:gmail|hotmail|outlook|yahoo|icloud)(?:\.[a-z]{2,3}){0,2}\b",
    re.IGNORECASE | re.ASCII,
)
_ACCOUNT = re.compile(
    r"(?<![\w.])@(?!(?:work|home|night|school|least|times)\b)[A-Za-z_][\w.]{2,30}\b"
    r"|(?:https?://)?(?:www\.)?\b(?:facebook|instagram|twitter|x|tiktok|linkedin)\.com/[^\s,;)]*\w"
    r"|(?<![\d.])(?=[\d.]*\d{3})(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)"
    r"|\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b|\b[A-Z]{2}\d\d ?[A-Z]{3}\b"
    r"|\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}\b"
)
# A library would need to be told the country, which a consultation's file does not say.
_DIGITS = re.compile(r"(?=[\d+(])(?<![\d£$€¥.,/])\+?\(?\d(?:[ ./–()-]{0,2}\d){6,18}(?!\d|[.,]\d|%)")
_NO_PHONE = re.compile(
    r"[1-9]\d{0,2}([ .]\d00)([ .]000)+|[1-9]\d{0,3}0{4,}|[1-9]\d*0[01] ?[–-] ?[1-9]\d*(00|99)"
    r"|((19|20)\d\d\W+)+(19|20)?\d\d"
    r"|(\d\d?[./-]\d\d?[./-](19|20)?\d\d|(19|20)\d\d[./-]\d\d?[./-]\d\d?)(\W+\d.*)?"
    r"|\d\d?\.\d\d\W+\d\d?\.\d\d|(0|[1-9]\d?)\.\d+"
)
_RING = re.compile(r"(?i)\b(call|ring|phone|tel|text|mobile|mob|number|whatsapp|contact|reach)\b|电话|電話")
_STREET = (
    "road|rd|street|st|lane|ln|avenue|ave|close|drive|dr|way|crescent|cres|court|ct|place|pl|terrace"
    "|gardens|grove|square|walk|row|hill|view|mews|rise|green|park|boulevard|blvd|circle|parade|pike"
    "|highway|croft|end"
)
_STREET_ENDING = r"stra(?:ß|ss)e|str\.|weg|gasse|allee|platz|straat|laan|plein|gracht|kade"
_FRENCH_STREET = "rue|avenue|boulevard|impasse|allée|chemin|place|quai"
_IBERIAN_STREET = r"calle|avenida|av\.|plaza|paseo|rua|travessa|praça|via|viale"
_HOUSE = "Cottage|House|Lodge|Farm|Barn|Villa"
_UNIT = r"(?i:(?:flat|apt\.?|apartment|unit|suite) ?#?\w{1,4}(?:,| at| of| in)? )?(?i:(?:number|no\.?) ?)?"
_NUMBER = r"\d{1,5}[a-zA-Z]?"
_NO_STREET = (
    r"(?!(?:mph|km|min\w*|hours?|miles?|metres?|years?|new|more|bus|cycle|bike|car"
    r"|on|in|to|of|the|a|an|at|and|or|is|are|[ap]m)\b)"
)
_NAMED = r"[A-ZÀ-Þ][\w'’.-]*"
#: Each shape of an address, under a sign without which it is not sought, since that is slow.
_ADDRESSES = {
    rf"\d[a-z]?,? (?:\S+ ){{1,3}}(?:{_STREET})\b": (
        rf"\b{_UNIT}{_NUMBER},? (?:{_NAMED} ){{1,3}}(?i:{_STREET})\b",
        rf"\b{_UNIT}{_NUMBER} (?:{_NO_STREET}[a-z'’]+ ){{1,2}}"
        r"(?:road|rd|street|lane|avenue|ave|close|crescent|terrace|gardens|grove|mews)\b",
    ),
    rf", (?:\S+ ){{1,2}}(?:{_STREET})\b": (
        rf"\b{_NAMED} (?:{_HOUSE}), (?:{_NAMED} ){{1,2}}(?i:{_STREET})\b",
    ),
    r"\d[a-z]? the ": (
        rf"(?i:(?<=\bat )|(?<=outside )|(?<=opposite )|(?<=from )|(?<=, )){_NUMBER} The {_NAMED}(?<!\.)",
    ),
    "lives? at |address is ": (
        rf"(?i:(?<=live at )|(?<=lives at )|(?<=address is ))"
        rf"{_UNIT}(?:{_NUMBER},? )?(?:{_NAMED},? )*{_NAMED}(?<!\.)",
    ),
    "at n|flat |apartment |apt | box ": (
        r"\b(?i:(?<=\bat )(?:number|no\.?) ?\d{1,4}[a-z]?\b"
        r"|(?:flat|apartment|apt) #?\d{1,4}[a-z]?\b|p\.? ?o\.? box \d+)",
    ),
    rf"(?:{_STREET_ENDING}) \d": (
        rf"\b(?:{_NAMED} (?:Straße|Strasse|Weg|Allee|Platz)|{_NAMED}(?:{_STREET_ENDING})) {_NUMBER}\b",
    ),
    rf"\d[a-z]?(?: bis)?,? (?:{_FRENCH_STREET}) ": (
        rf"\b{_NUMBER}(?: bis)?,? (?i:{_FRENCH_STREET}) "
        rf"(?:(?:de|du|des|la|le) |[ld]['’])*{_NAMED}(?: {_NAMED})*(?<!\.)",
    ),
    rf"(?:{_IBERIAN_STREET}) ": (
        rf"\b(?i:{_IBERIAN_STREET}) "
        rf"(?:(?:de|del|la|las|los|d[ao]s?) )*(?:{_NAMED},? ){{1,3}}(?:n\.?[º°o] ?)?{_NUMBER}\b",
    ),
    r"\d(?:[a-z]|\d{4}|\d\d-)|〒": (
        r"\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}\b|\b[a-z]{1,2}\d[a-z\d]? \d(?![ap]m|st|nd|rd|th)[a-z]{2}\b",
        r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|\b(?<=\b[A-Z]{2} )\d{5}(?:-\d{4})?\b"
        r"|\b\d{5}-\d{3}\b|〒 ?\d{3}-?\d{4}",
    ),
    "[一-鿿]": (
        r"[一-鿿]{1,3}(?:路|街|巷|大道|弄)[\d一二三四五段巷弄]{0,8}\d+[号號](?:[\d楼樓室栋棟单元]*[楼樓室元])?",
        r"[一-鿿]{1,3}(?:\d+丁目\d+(?:番地?\d*号?|-\d+)|\d+-\d+-\d+(?!\d))",
    ),
}
_SHAPES = [(re.compile(sign), re.compile("|".join(shapes))) for sign, shapes in _ADDRESSES.items()]
_MAY_HOLD_EMAIL = re.compile(r"[@＠]|[\[(]at[\])]|dot[\s\])]|gmail|hotmail|outlook|yahoo|icloud")
_MAY_HOLD_ACCOUNT = re.compile(r"[@/]|\d\.\d|[A-Z]{2} ?\d\d")
_MAY_HOLD_OTHER = re.compile(rf"[\d@/]|(?:lives? at|address is) |(?:{_HOUSE}), ")


def find_contacts(text: str) -> Iterator[Detail]:
    """E-mail addresses, personal numbers, accounts and street addresses. They may overlap."""
    lower = text.lower()
    if _MAY_HOLD_EMAIL.search(lower):
        yield from (Detail(*found.span(), "email") for found in _EMAIL.finditer(text))
    if _MAY_HOLD_OTHER.search(text):
        if _MAY_HOLD_ACCOUNT.search(text):
            yield from (Detail(*found.span(), "contact") for found in _ACCOUNT.finditer(text))
        for sign, shape in _SHAPES:
            if sign.search(lower):
                yield from (Detail(*found.span(), "address") for found in shape.finditer(text))
        for found in _DIGITS.finditer(text):
            long = sum(map(str.isdigit, found[0])) >= 9 or re.fullmatch(r"\d{3}-\d{3}[1-9]", found[0])
            announced = _RING.search(text, max(0, found.start() - 30), found.start())
            if (long or announced) and not _NO_PHONE.fullmatch(found[0]):
                yield Detail(*found.span(), "number")


def merge(details: Iterable[Detail]) -> list[Detail]:
    """The details in order, with those that overlap made one."""
    merged: list[Detail] = []
    for each in sorted(details, key=lambda each: (each.start, -each.end)):
        if merged and each.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(each.end, merged[-1].end))
        else:
            merged.append(each)
    return merged


def blank_out(text: str, details: Iterable[Detail]) -> str:
    """The text with a mark, such as [email], in place of each detail."""
    for each in reversed(merge(details)):
        text = f"{text[: each.start]}[{each.kind}]{text[each.end :]}"
    return text
