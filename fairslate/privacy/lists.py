"""The words by which names are told: our own few, and Faker's given names, surnames and common words."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from pkgutil import iter_modules

_OWN = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
_WITH_COMMON_WORDS = ("en_US", "de_DE", "fr_FR", "es_ES", "nl_BE")


@dataclass(frozen=True)
class NameLists:
    """All in lower case. `common` are everyday words, some of which are names too.

    `verbs` are English ones, and `usual` are the commonest given names in English. `countries` has the last
    word of each country's English name.
    """

    given: frozenset[str]
    surnames: frozenset[str]
    common: frozenset[str]
    verbs: frozenset[str]
    usual: frozenset[str]
    countries: frozenset[str]


@cache
def own_words(name: str) -> frozenset[str]:
    """One list of `words.toml`."""
    listed = _OWN[name]
    return frozenset(listed.split() if isinstance(listed, str) else listed)


@cache
def name_lists() -> NameLists:
    from faker.providers import person
    from faker.providers.address.en import Provider as Places
    from faker.providers.lorem.en_US import Provider as English

    found: dict[str, set[str]] = {"first_names": set(), "last_names": set()}
    for locale in iter_modules(person.__path__):
        for key, names in vars(import_module(f"{person.__name__}.{locale.name}").Provider).items():
            kind = next((each for each in found if each in key), None)
            if kind and isinstance(names, tuple | list | dict):
                found[kind].update(name.lower() for name in names if isinstance(name, str))
    common = set(own_words("ordinary"))
    for code in _WITH_COMMON_WORDS:
        words = import_module(f"faker.providers.lorem.{code}").Provider
        common.update(map(str.lower, words.word_list), *words.parts_of_speech.values())
    given, surnames = (frozenset(each - own_words("ordinary")) for each in found.values())
    usual = frozenset(map(str.lower, import_module(f"{person.__name__}.en_US").Provider.first_names))
    countries = frozenset(name.split()[-1].lower() for name in Places.countries)
    verbs = frozenset(English.parts_of_speech["verb"])
    return NameLists(given, surnames, frozenset(common), verbs, usual, countries)
