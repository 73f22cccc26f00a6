"""Texts that the facilitator does not want quoted."""

from collections.abc import Callable, Iterable

from fairslate.text.terms import plain


class Withheld:
    """A text is `in` this if it holds one of the phrases, whatever its case, spacing and punctuation.

    So is any text that `may_quote` refuses.

    >>> "Ask Mrs. Lee, at number 4." in Withheld(["mrs lee"])
    True
    """

    def __init__(self, phrases: Iterable[str] = (), may_quote: Callable[[str], bool] | None = None) -> None:
        self._may_quote = may_quote
        self.phrases = tuple(phrase for phrase in phrases if plain(phrase))
        self._plain = [plain(phrase) for phrase in self.phrases]

    def __contains__(self, text: str) -> bool:
        if self._may_quote and not self._may_quote(text):
            return True
        return bool(self._plain) and any(map(plain(text).__contains__, self._plain))

    def unused(self, texts: Iterable[str]) -> list[str]:
        """The phrases that none of the texts holds, which may be mistyped."""
        everything = "\n".join(map(plain, texts)) if self._plain else ""
        return [phrase for phrase in self.phrases if plain(phrase) not in everything]
