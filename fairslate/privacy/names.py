"""Find people's names in written answers, from lists of names and the words around them."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice

from fairslate.privacy.contacts import Detail
from fairslate.privacy.lists import NameLists, name_lists, own_words

_WORD = re.compile(r"[^\W\d_]+(?:[-'’](?![sS]\b)[^\W\d_]+)*")
_INTRODUCTIONS = tuple(own_words("introductions"))
_AFTER_NO_NAME = ("road", "street", "park", "school", "v", "vs")
_SIGNED = re.compile(r"(?:[.!?]\s*[-–—~]|\n|(?i:thanks|thank you),)\s*$")
_CHINESE_SURNAME = (
    "[王李张張刘劉陈陳杨楊赵趙吴吳孙孫朱胡郭罗羅郑鄭梁宋唐韩韓"
    "冯馮邓鄧曹彭肖萧蕭董袁潘蒋蔣蔡贾賈魏薛徐黄黃林周何]"
)
#: German capitalises every noun, so there a capital says little.
_GERMAN = re.compile(r"\b(?:und|der|das|nicht|für|ist|mehr|sollte?n?|werden|mit|eine?n?|zu|auf|von|im)\b")
_UNSPACED = re.compile(
    rf"{_CHINESE_SURNAME}[一-鿿]{{0,2}}?(?=先生|女士|小姐|太太|医生|醫生|老师|老師|阿姨|主任|议员|議員)"
    rf"|(?:(?<=我叫)|(?<=名叫)|(?<=我是)|(?<=邻居)|(?<=鄰居)){_CHINESE_SURNAME}[一-鿿]{{1,2}}"
    r"|(?<![一-鿿])(?!皆|患者|お?客|子供|業者|職員)[一-鿿]{2,4}(?=さん|様|氏(?!名)|くん|ちゃん|と申します)"
)
_MAY_BE_CHINESE_NAME = re.compile(
    rf"(?<![紧緊主扩擴夸誇行树樹森园園四任如为為几幾昏]){_CHINESE_SURNAME}(?![末边邊围圍时時])"
)


def lacks_capitals(text: str) -> bool:
    """Whether a text is mostly in a script with no capital letters, where names do not stand out."""
    if text.isascii():
        return False
    letters = [each for each in text[:200] if each.isalpha()]
    return 2 * sum(each.lower() == each.upper() for each in letters) > len(letters)


def may_hold_name(text: str) -> bool:
    """For a script with no capitals: whether anything in the text could be a name."""
    lists = name_lists()
    pieces = {
        *_WORD.findall(text),
        *(text[at : at + size] for size in (2, 3) for at in range(len(text)) if "一" <= text[at] <= "鿿"),
    }
    named = any(len(each) > 1 and lacks_capitals(each) for each in pieces & lists.surnames)
    spaced = any(lacks_capitals(each) for each in lists.given.intersection(text.split()))
    return named or spaced or bool(_MAY_BE_CHINESE_NAME.search(text))


class NameFinder:
    """Call it with one of the texts. Their own use of words tells Mark from a mark on a wall."""

    def __init__(self, texts: Collection[str]) -> None:
        tokens = {token for text in texts for token in text.split()}
        words = {word for token in tokens for word in _WORD.findall(token)}
        self._lower = set(filter(str.islower, words))
        # A few nouns, with no sentence around them, do not show their own language.
        self._german = 4 * sum(bool(_GERMAN.search(text)) for text in islice(texts, 1000)) > min(
            1000, len(texts)
        )
        self._starts = set(filter(self._may_start_name, words))

    @cached_property
    def _lists(self) -> NameLists:
        return name_lists()

    def _may_start_name(self, word: str) -> bool:
        """A quick test that passes over most words, whatever stands around them."""
        lower, lists = word.lower(), self._lists
        if word[0].isupper():
            return lower not in own_words("ordinary") or (
                lower != "the" and lower in own_words("place_starts")
            )
        return lower not in lists.common and (lower in lists.given or lower in lists.surnames)

    def __call__(self, text: str) -> Iterator[Detail]:
        if not text.isascii():
            yield from (Detail(*found.span(), "name") for found in _UNSPACED.finditer(text))
        words, at = list(_WORD.finditer(text)), 0
        while at < len(words):
            if words[at][0] not in self._starts:
                at += 1
                continue
            end = self._run_from(text, words, at)
            if length := self._name_length(text, words, at, end):
                yield Detail(words[at].start(), words[at + length - 1].end(), "name")
            first = words[at][0].lower()
            is_place = end > at + 1 and first != "the" and first in own_words("place_starts")
            at = end if is_place else at + max(1, length)

    def _is_common(self, word: str) -> bool:
        return word in self._lists.common or word in self._lower

    def _run_from(self, text: str, words: Sequence[re.Match[str]], at: int) -> int:
        """The end of the capitalised words that start here, with any initials and particles between them."""
        end, given = at, self._lists.given
        for place in range(at, min(at + 5, len(words))):
            word, gap = words[place][0], text[words[place - 1].end() : words[place].start()]
            if place > at and gap != " " and not (len(words[place - 1][0]) == 1 and gap in (".", ". ")):
                break
            if word[0].isupper() and not re.fullmatch(r"I(['’]\w+)?", word):
                end = place + 1
            elif place == at or word not in own_words("particles") or words[at][0].lower() not in given:
                break
        return end

    def _name_length(self, text: str, words: Sequence[re.Match[str]], at: int, end: int) -> int:
        """How many words from here are a name. The capitalised ones run to `end`."""
        lists, first = self._lists, words[at][0].lower()
        previous = words[at - 1][0].lower() if at else ""
        gap = text[words[at - 1].end() if at else 0 : words[at].start()]
        titled = previous in own_words("titles") and (
            gap == " " or (len(previous) <= 4 and gap in (".", ". "))
        )
        introduced = text[max(0, words[at].start() - 12) : words[at].start()].lower().rstrip(" :")
        announced = introduced.endswith(_INTRODUCTIONS) or (
            previous in own_words("before_names") and gap.strip() in ("", ",", "(")
        )
        if end == at:
            return self._lower_case_length(text, words, at, titled or announced)
        run = [word[0].lower() for word in words[at:end]]
        if first in own_words("titles") or first in own_words("ordinary"):
            return 0
        known = first in lists.given or first in lists.surnames
        if (titled or announced) and (known or not self._is_common(first) or len(first) == 1 < len(run)):
            return min(len(run), 4)
        after = words[end][0] if end < len(words) and text[words[end - 1].end()] == " " else ""
        # Emily Wood is a person, and Victoria Park a place, so surnames of that kind are weighed apart.
        surname = (
            run[-1] in ("hill", "wood", "woods", "hall", "ward", "west", "cross", "day") and len(run) == 2
        )
        if (run[-1] in own_words("place_ends") and not surname) or after in _AFTER_NO_NAME:
            return 0
        placed = (gap == " " or previous in ("v", "vs")) and (
            previous in own_words("before_places") or previous in own_words("place_starts")
        )
        if len(run) > 1:
            if not self._is_common(first) and words[at][0].isupper() and len(first) > 1 and not known:
                return 0  # An acronym.
            return self._full_name_length(run, placed, self._german or bool(_GERMAN.search(text)))
        signed = end == len(words) and _SIGNED.search(text[: words[at].start()])
        unusual = len(first) > 2 and not self._is_common(first) and not words[at][0].isupper()
        # Any word that opens a sentence has a capital: Rusty ladders are no person, but Rusty says is one.
        opens = not text[: words[at].start()].rstrip(" \"“'(")[-1:].strip(".!?\n")
        acts = after in own_words("after_names") or after.endswith("ed") or after[:-1] in lists.verbs
        given = (
            first in lists.given and not placed and (acts or first in lists.usual or not after or not opens)
        )
        return int(unusual and bool(signed or given))

    def _full_name_length(self, run: Sequence[str], placed: bool, german: bool) -> int:
        lists, first, last = self._lists, run[0], run[-1]
        if first in own_words("place_starts") or last in own_words("ordinary"):
            return 0
        rare = [not self._is_common(word) and len(word) > 1 for word in run]
        surname = last in lists.surnames or rare[-1]
        if first in lists.given and (rare[0] or first not in lists.common - own_words("also_names")):
            return len(run) if surname and not (placed and not rare[-1]) else int(rare[0] and not placed)
        initial = len(first) == 1 and first != "a" and last in lists.surnames
        # Two words that are in no list of everyday ones are more often a name than anything else.
        unlisted = rare[0] and len(run) <= 3 and (last in lists.surnames if german else surname)
        return len(run) if not placed and (initial or (unlisted and last not in lists.countries)) else 0

    def _lower_case_length(self, text: str, words: Sequence[re.Match[str]], at: int, announced: bool) -> int:
        """For those who write with no capitals: a name after a title, or a given name with a surname."""
        lists, first = self._lists, words[at][0]
        second = words[at + 1][0] if at + 1 < len(words) and text[words[at].end()] == " " else ""
        plain = [len(word) > 2 and word not in lists.common for word in (first, second)]
        both = first in lists.given and second.lower() in lists.surnames and plain[1]
        if announced and plain[0]:
            return 1 + both
        return 2 * (both and plain[0] and len(first) > 3 and len(second) > 3 and text[1:].islower())
