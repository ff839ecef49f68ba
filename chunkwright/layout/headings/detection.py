"""Whether a short paragraph is set as a heading."""

import re

from chunkwright.layout.geometry import x_overlap, y_overlap
from chunkwright.layout.listings import CODE_FONT
from chunkwright.layout.parts import BodyType, PagePart
from chunkwright.layout.text import BULLET, HAN_SECTION, ends_sentence
from chunkwright.model.blocks import INLINE_MARK
from chunkwright.model.captions import SOURCE_LINE
from chunkwright.model.han import HAN_RANGE, latin_length
from chunkwright.model.numbering import Rank, heading_label
from chunkwright.outline.series import is_labelled_by
from chunkwright.outline.wording import BARE_LABEL, CONTENTS_TITLE, is_in_capitals, is_title_like

# Shares of the body's size.
SMALLEST, SMALLER, SLIGHTLY_LARGER, LARGER, MUCH_LARGER = 0.8, 0.93, 1.07, 1.12, 1.35
# In characters, of which a Han character counts as three.
LONGEST, LONGEST_PLAIN, LONGEST_NUMBERED, LONGEST_SENTENCE = 200, 110, 90, 60
APART = 0.7  # ems of space above

OUTLINE_NUMBER = re.compile(r"(?:[A-Z]|\d{1,2})(?:\.\d{1,2})+\.? |[IVX]{1,4}\. ")
_CHAPTER = re.compile(r"chapter|appendix|\d+$", re.I)
_TERM_NUMBER = re.compile(r"[1-9]\d?(?:\.\d{1,3}){1,4}")
_ANNEX_KIND = r"\s*[(（](?:规范|资料)性(?:附录)?[)）]"
_ANNEX = re.compile(rf"附\s*录\s*[A-Z](?:{_ANNEX_KIND})?")
_ANNEX_TITLE = re.compile(rf"附\s*录\s*[A-Z]{_ANNEX_KIND}")
_NEVER = re.compile(
    r"[=∑∫≤≥±×→@]|https?:|www\.|^(?:keywords?|关键词|单位) ?[:：]|^[(（][^()（）]*[)）]$",
    re.I,
)
_WORD = re.compile(rf"[^\W\d_]{{3}}|[A-Z]{{2}}|[{HAN_RANGE}]")


def is_bare_label(part: PagePart, heading: PagePart) -> bool:
    label = BARE_LABEL.fullmatch(part.text)
    near = 0 < heading.top - part.top < 6 * max(part.typography.size, heading.typography.size)
    return bool(label and near and (label["word"] or part.typography.size >= 0.9 * heading.typography.size))


def labels_title(label: PagePart, title: PagePart) -> bool:
    """Well above it. A part's label in the type of the heading under it may have no title at all."""
    return (
        label.kind == title.kind == "heading"
        and is_bare_label(label, title)
        and is_labelled_by(title.text, label.text)
        and (label.typography.size < title.typography.size or bool(_CHAPTER.match(label.text)))
    )


def stands_beside(number: PagePart, heading: PagePart) -> bool:
    """A chapter's number in a type of its own, to the left of its title."""
    size = heading.typography.size
    is_near = 0 <= heading.x0 - number.x1 < 2 * size and y_overlap(number, heading) > size / 2
    return is_near and number.typography.size >= size and bool(BARE_LABEL.fullmatch(number.text))


def numbers_term(number: PagePart, term: PagePart) -> bool:
    size = term.typography.size
    if number.text in ("CHAPTER", "APPENDIX"):  # over EIGHT or B
        return 0 < term.top - number.top < 2 * size and bool(
            BARE_LABEL.fullmatch(f"{number.text} {term.text}")
        )
    if _TERM_NUMBER.fullmatch(number.text):
        fits = term.typography.lines == 1 and term.text[:1].isalpha() and -1 < term.x0 - number.x0 < 3 * size
    elif _ANNEX.fullmatch(number.text):
        fits = x_overlap(number, term) > 0 and _ANNEX_TITLE.match(number.text + term.text) is not None
    else:
        return False
    return (
        fits
        and number.kind == term.kind == "paragraph"
        and abs(number.typography.size - size) < 0.1 * size
        and -size < term.top - number.bottom < 2 * size
        and is_title_like(term.text)
    )


def is_heading(part: PagePart, before: PagePart | None, after: list[PagePart], body: BodyType) -> bool:
    typography = part.typography
    if typography.lines > 4 or len(part.text) > LONGEST or typography.sideways or typography.entry:
        return False
    text = INLINE_MARK.sub("", part.text)
    if CONTENTS_TITLE.fullmatch(text) and (typography.style != body.style or typography.size > body.size):
        return True
    if not could_head(text) or (after and all(other.typography.entry for other in after)):
        return False
    if _is_chinese_division(text) or _ANNEX_TITLE.match(text):
        return True
    scale = typography.size / body.size
    is_bold = typography.style.bold and not body.style.bold
    is_name = is_bold and scale >= LARGER and is_title_like(text) and _is_apart(part, before)  # of a function
    if text[0].islower() and scale < MUCH_LARGER and not is_name:
        return False
    is_code = CODE_FONT.search(typography.style.font) and not CODE_FONT.search(body.style.font)
    if is_code and scale < LARGER and not is_bold:
        return False
    following = after[0] if after else None
    if scale >= LARGER and not _is_text_of_its_size(following, part):
        return text[-1] not in ".。,，;；:：" or latin_length(text) <= LONGEST_SENTENCE
    if scale < SMALLEST or typography.lines > 3:
        return False
    if _opens_han_section(part, text, following):
        return True
    if _is_numbered(text):
        return _is_numbered_heading(part, text, _is_apart(part, before), body)
    if scale >= SLIGHTLY_LARGER and _stands_over_smaller_type(part, text, before, following):
        return True
    if following and (following.typography.style, following.typography.size) == (
        typography.style,
        typography.size,
    ):
        is_set_off = text.isupper() or typography.small_capitals
        return is_set_off and _is_plain_heading(part, text, _is_apart(part, before), following, body)
    if is_bold and typography.uniform:
        return _is_bold_heading(part, text, _is_apart(part, before), following, body)
    return _is_plain_heading(part, text, _is_apart(part, before), following, body)


def could_head(text: str) -> bool:
    return bool(
        latin_length(text) <= LONGEST
        and _WORD.search(text)
        and "。" not in text[:-1]
        and not (BULLET.match(text) or SOURCE_LINE.match(text) or _NEVER.search(text))
        and (sum(map(str.isalpha, text)) > len(text) / 3 or HAN_SECTION.match(text))
    )


def _is_chinese_division(text: str) -> bool:
    """Laws set their chapters in the body's own type."""
    label = heading_label(text) if text[0] == "第" else None
    short = latin_length(text) < LONGEST_NUMBERED and text[-1] not in "。，；0123456789"
    return label is not None and label.rank < Rank.ARTICLE and short


def _opens_han_section(part: PagePart, text: str, following: PagePart | None) -> bool:
    """Journals leave no space around these, and their fonts may have no telling names. Prose follows."""
    if not (following and part.typography.lines == 1 and HAN_SECTION.match(text)):
        return False
    if subsection := HAN_SECTION.match(following.text):
        return subsection[0].startswith(text.split()[0] + ".")
    is_prose = following.kind == "paragraph" and not _is_numbered(following.text)
    return is_prose and following.typography.indent > following.typography.size and part.typography.room > 0


def _is_text_of_its_size(following: PagePart | None, part: PagePart) -> bool:
    return bool(
        following
        and following.typography.lines > 2
        and following.typography.size > 0.95 * part.typography.size
    )


def _stands_over_smaller_type(
    part: PagePart, text: str, before: PagePart | None, following: PagePart | None
) -> bool:
    return bool(
        following
        and part.typography.lines == 1
        and part.kind == "paragraph"
        and following.typography.size * SLIGHTLY_LARGER <= part.typography.size
        and is_title_like(text)
        and _is_apart(part, before)
    )


def _is_apart(part: PagePart, before: PagePart | None) -> bool:
    under = before is not None and x_overlap(before, part) > 0 and before.top < part.top
    if not (before and under) or before.kind == "heading":
        return True
    return part.top - before.bottom > APART * part.typography.size


def _is_numbered(text: str) -> bool:
    label = heading_label(text)
    return bool(OUTLINE_NUMBER.match(text) or (label and (label.rank != Rank.ARTICLE or text.isascii())))


def _is_numbered_heading(part: PagePart, text: str, apart: bool, body: BodyType) -> bool:
    typography, style = part.typography, part.typography.style
    sentence = text[-1] in ".。,，;；"
    if style.bold and not body.style.bold and typography.uniform:
        return not sentence or latin_length(text) < LONGEST_NUMBERED
    if sentence or text[-1] in ":：" or latin_length(text) > LONGEST_PLAIN:
        return False
    label = heading_label(text)
    if label and label.rank in (Rank.HAN_ITEM, Rank.HAN_SUBITEM):
        return (typography.lines == 1 and typography.room > 2 * typography.size) or style != body.style
    if style != body.style and typography.uniform:
        return apart or style.font != body.style.font
    has_subnumber = OUTLINE_NUMBER.match(text) is not None
    return (
        apart
        and typography.lines == 1
        and (has_subnumber or is_in_capitals(text.partition(" ")[2]))
        and not text[-1].isdigit()
    )


def _is_bold_heading(
    part: PagePart, text: str, apart: bool, following: PagePart | None, body: BodyType
) -> bool:
    size = part.typography.size
    if size < SMALLER * body.size and not (following and 0 < following.typography.size <= 1.05 * size):
        return False  # the title of a table or a chart
    if text[-1] in ",，;；。":
        return False
    # A sentence heads a section only where it opens one, as the risks in an annual report do.
    return text[-1] != "." or bool(apart and following and following.typography.lines > 1)


def _is_content(part: PagePart) -> bool:
    """Rather than the next of a stack of labels, as on a cover or in an address."""
    is_item = part.kind == "list_item" and not part.typography.style.bold
    return part.typography.lines > 1 or is_item or part.kind == "table" or ends_sentence(part.text)


def _is_plain_heading(
    part: PagePart, text: str, apart: bool, following: PagePart | None, body: BodyType
) -> bool:
    typography, style = part.typography, part.typography.style
    if (
        text[-1] in ".。,，;；:："
        or latin_length(text) > LONGEST_PLAIN
        or typography.size < SMALLER * body.size
    ):
        return False
    if not (apart and following and _is_content(following)):
        return False
    if abs(following.top - part.top) < typography.size / 2:
        return False  # a term beside its definition
    if (typography.small_capitals or (text.isupper() and text.isascii())) and following.typography.lines > 1:
        return typography.small_capitals or len(text) > 5
    return typography.uniform and style not in (body.style, following.typography.style)
