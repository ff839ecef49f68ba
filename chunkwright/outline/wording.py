"""What a line's own words say of its place in an outline."""

import re

from chunkwright.model.han import CJK_CHARACTER, HAN_RANGE, latin_length

LONGEST_TITLE = 110  # characters, of which a Han character counts as three
LONGEST_ABBREVIATION = 5

CONTENTS_TITLE = re.compile(
    r"(?:table of |brief |detailed )?contents|index|list of \w+|(?:[图圖表]{1,2})?目\s*[录錄次]", re.I
)
CHILDLESS = re.compile(r"abstract|references|signatures?|acknowledge?ments?|摘\s*要|参\s*考\s*文\s*献", re.I)
REFERENCES = re.compile(r"(?:references|bibliography|参\s*考\s*文\s*献)\s*[:：]?", re.I)
CALLOUT = re.compile(r"\W*(?:warning|caution|danger|important|note|tip|警告|注意|危险|小心|提示)\W*", re.I)
BACK_MATTER = re.compile(
    r"references|bibliography|appendi|annex|index|glossary|acknowledg|signatures?$|end ?notes"
    r"|参\s*考\s*文\s*献|附\s*[录件]|致\s*谢",
    re.I,
)
BARE_LABEL = re.compile(
    r"(?P<word>(?i:chapter|part|section|unit|appendix|annex) (?:\w{1,6}|\w+TEEN)[.:]?|第.{1,5}[编章节篇])"
    r"|(?:\d{1,2}|[IVX]{1,4})\.?"
)
EXHIBIT = re.compile(r"(?i:exhibit|schedule) (?:\d{1,3}(?:\.\d{1,3})?|[A-Z](?:-\d)?)")
SIGNATURES = re.compile(r"signatures?$|in witness whereof", re.I)
CONTINUED = re.compile(
    r"\s*[-–—,]?\s*[(（\[]\s*(?:[续續]|continued|cont(?:['’]?d)?\.?)\s*[)）\]]$|\s*[-–—,]\s*continued$", re.I
)
# After a word, but not after a unit such as km or 米.
_NOTE_MARK = re.compile(
    rf"(?:(?<=[^\W\d_]{{3}})|(?<=[{HAN_RANGE})）?”]))(?<!米) ?<sup>[\d*∗†‡①-⑳,\[\]]+</sup>$"
)
_CLAUSES = re.compile(r"[。；！=]|[.,;，]$|[;:：] ?(?:and|or)$|[a-z]{2}\. [A-Z].* ")
_WORD = re.compile(rf"[^\W\d_]{{3}}|[A-Z]{{2}}|[{HAN_RANGE}]{{2}}")
_NOT_LETTERS = re.compile(r"</?(?:su[bp]|del)>|\W")


def is_title_like(text: str) -> bool:
    if len(text) > LONGEST_TITLE or text[-1:] in "。；，" or _CLAUSES.search(text, 5):
        return False
    return latin_length(text) <= LONGEST_TITLE and bool(_WORD.search(text))


def letters(text: str) -> str:
    """For comparing wordings."""
    return _NOT_LETTERS.sub("", text).casefold()


def without_note_mark(text: str) -> str:
    return _NOTE_MARK.sub("", text) if text.endswith("</sup>") else text  # the search is slow in a long text


def is_in_capitals(text: str) -> bool:
    """An abbreviation alone is not."""
    return text.isupper() and len(text) > LONGEST_ABBREVIATION and not CJK_CHARACTER.search(text)


def is_contents_title(text: str) -> bool:
    """An index has such entries too, but is a section like any other."""
    return bool(CONTENTS_TITLE.fullmatch(text)) and text.lower() != "index"
