"""Tell which language some texts are in."""

from collections.abc import Sequence

_MOST_READ = 300


def language_of(texts: Sequence[str]) -> str:
    """The two-letter code of the language that most of the texts are written in."""
    import py3langid  # Its tables take most of a second to load.

    sample = texts[:: 1 + len(texts) // _MOST_READ]
    return py3langid.classify(" ".join(text[:200] for text in sample))[0]
