"""What a query asks of the keyword index. It is read here, once, so that every store is asked the same."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from chunkwright.store.terms import Term, find_terms, is_cjk, simplified, term_string

MAX_QUERY_CHARACTERS = 10_000
MAX_PHRASES = 30  # of each kind, since each is one of a server's 1,024 clauses
LONGEST_CJK_WORD = 4  # a longer run of characters is several words
MAX_LOOKED_UP = 3  # more words than these are a question

FUNCTION_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could did do does for from had has have he
    her his how i if in into is it its many me much my of on or our she should so than that the their them
    there these they this those to was we were what when where which who whom whose why will with would you
    your""".split()  # noqa: SIM905
)
# 吗 and 呢 ask only at the end of a clause: 吗啡 is morphine.
_CHINESE_QUESTION = re.compile(
    r"为什么|[是有]?什么是?|怎么样|怎么|怎样|如何|有?哪些|哪里|是否|能否|[是有]?多少|请问|[吗呢]\b"
)
# A straight quote after a letter or digit opens nothing: in `5" pipe` it means inches.
_QUOTED = re.compile(r'(?<![0-9A-Za-z])["＂]([^"＂]+)["＂]|“([^“”]+)”')
# Curly quotes within a sentence, as in 什么是“三期”, require nothing: the answer may not use those words.
_REQUIRED = re.compile(r'(?<![0-9A-Za-z])["＂]([^"＂]+)["＂]|(?<!\S)“([^“”]+)”(?!\S)')


class Keywords(NamedTuple):
    """A phrase is its terms, with spaces between."""

    terms: list[str]
    phrases: dict[str, int]  # each is scored as one term, this many times
    neighbours: list[str]  # two words that stand together in the query: a boost, never a match alone
    telling: list[str]  # the terms, without single characters of longer CJK words
    runs: list[str]  # the CJK text that the terms came from, for an analyzer that cuts its own words

    def __bool__(self) -> bool:
        return bool(self.terms or self.phrases)


def quoted_phrases(query: str) -> tuple[str, ...]:
    return tuple(_phrases(_QUOTED, query))[:MAX_PHRASES]


def looked_up_words(query: str) -> tuple[str, ...]:
    """As phrases, the words of a query that has only a few, some of them CJK, such as `2023 商誉`."""
    keywords = read_keywords(query)
    spaced = [term for term in keywords.terms if not is_cjk(term)]
    runs = [run for run in keywords.runs if len(run) > 1]
    # An answer need not have all the words of a question, only what it asks about.
    most = 1 if _CHINESE_QUESTION.search(simplified(query)) else MAX_LOOKED_UP
    if not runs or len(spaced + runs) > most or max(map(len, runs)) > LONGEST_CJK_WORD:
        return ()
    # Four characters are mostly two words.
    words = [word for run in runs for word in ((run[:2], run[2:]) if run[3:] else (run,))]
    return tuple(dict.fromkeys([*map(term_string, words), *spaced]))


def required_phrases(query: str) -> dict[str, str]:
    """Those that keyword search requires, each with the words that it was written as."""
    return _phrases(_REQUIRED, query)


def _phrases(quotes: re.Pattern[str], query: str) -> dict[str, str]:
    written = (straight or curly for straight, curly in quotes.findall(query))
    return {phrase: words for words in written if (phrase := term_string(words))}


@lru_cache(maxsize=16)  # a search asks again for each field of each hit
def read_keywords(query: str, dictionary: tuple[str, ...] = ()) -> Keywords:
    found = list(find_terms(query))
    entries, loose = _take_entries(found, dictionary)
    asking = {at for word in _CHINESE_QUESTION.finditer(simplified(query)) for at in range(*word.span())}
    content = [
        term for term in _outside(loose, asking) if not _is_function_word(query[term.start : term.end], query)
    ]
    kept = content if content or entries else loose
    words = _distinct(term.text for term in kept if not term.is_pair)
    pairs = _distinct(term.text for term in kept if term.is_pair)
    paired = {at for term in kept if term.is_pair for at in range(term.start, term.end)}
    alone = {term.text for term in kept if term.start not in paired}
    # CJK needs none of these, since its pairs are terms already.
    spaced = {term for term in kept if not is_cjk(term.text)}
    neighbours = [f"{one.text} {two.text}" for one, two in pairwise(found) if {one, two} <= spaced]
    quoted = dict.fromkeys(quoted_phrases(query), 1)
    return Keywords(
        words + pairs,
        quoted | entries,
        _distinct(neighbours)[:MAX_PHRASES],
        [word for word in words if word in alone] + pairs,
        _runs(kept),
    )


def _runs(terms: list[Term]) -> list[str]:
    characters = {term.start: term.text for term in terms if not term.is_pair and is_cjk(term.text)}
    return "".join(text if at - 1 in characters else f" {text}" for at, text in characters.items()).split()


def _is_function_word(word: str, query: str) -> bool:
    is_acronym = len(word) > 1 and word.isupper() and not query.isupper()  # WHO, IT
    return word.lower() in FUNCTION_WORDS and not is_acronym


def _take_entries(terms: list[Term], dictionary: tuple[str, ...]) -> tuple[dict[str, int], list[Term]]:
    """The dictionary's entries in a query, longest first from the left, and the terms outside them."""
    known, longest = _entries(dictionary)
    texts = [term.text for term in terms]
    entries: dict[str, int] = {}
    taken: set[int] = set()
    for start, term in enumerate(terms):
        if len(entries) == MAX_PHRASES:  # later ones count by their words
            break
        if term.start in taken:
            continue
        for end in range(min(len(terms), start + longest), start, -1):
            if (phrase := " ".join(texts[start:end])) in known:
                # An entry stands in for all of its words or characters, and weighs as much as they would.
                entries[phrase] = sum(not part.is_pair for part in terms[start:end])
                taken.update(range(term.start, terms[end - 1].end))
                break
    return entries, _outside(terms, taken)


def _outside(terms: list[Term], places: set[int]) -> list[Term]:
    return [term for term in terms if places.isdisjoint((term.start, term.end - 1))]


@lru_cache(maxsize=4)
def _entries(dictionary: tuple[str, ...]) -> tuple[frozenset[str], int]:
    phrases = frozenset(map(term_string, dictionary))
    return phrases, max((phrase.count(" ") + 1 for phrase in phrases), default=0)


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
