"""Bytes as text."""

import re
from itertools import islice

import chardet
from chardet.registry import lookup_encoding

from chunkwright.model.errors import ReadError

# Offered every code page, the detector takes a few Chinese words for Cyrillic or Hebrew.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CHINESE = ("gb18030", "big5hkscs")
# Servers and editors state these unasked, so they say little.
_DEFAULTS = (*_UNICODE, "ascii", "iso8859-1", "cp1252")
_BYTE_ORDER_MARK = re.compile(rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff")
_CONTROLS = bytes([*range(9), *range(14, 26)])
_ASCII = bytes(range(128))
_WORD_BREAK = re.compile(rb'[\s<>"/,]+')  # none of these is the second byte of a Chinese character
_GBK_AS_UTF_8 = re.compile("[\u0250-\u07ff]")  # what a word such as 通知 comes to
_SHORT = 24  # bytes beyond ASCII; so few may read as well in one encoding as in another
_MOST_DAMAGE = 0.05  # broken characters to each such byte
_MOST_WORDS = 500
_NOT_TEXT = "corrupt: the content is not text in UTF-8, UTF-16, GBK, Big5 or Windows-1252; save it as UTF-8"


def decoded(content: bytes, *declared: str) -> str:
    """Without its byte order mark. Raises ReadError for what is not text.

    Of the `declared` encodings the first counts most. Each is only a candidate, since pages are saved
    again without a change to it.
    """
    stated = [name for name in map(lookup_encoding, filter(str.isprintable, declared)) if name]
    legacy: str = next((name for name in stated if name not in _DEFAULTS), "cp1252")
    if _BYTE_ORDER_MARK.match(content) or len(content.translate(None, _CONTROLS)) < len(content):
        encoding = _detected(content, legacy)
    else:
        encoding = _eight_bit(content, legacy)
    if not encoding:
        raise ReadError(_NOT_TEXT)
    try:
        # Sites cut their teasers in the middle of a character, which a browser shows as �.
        return content.decode(encoding, "replace" if stated else "strict")
    except UnicodeDecodeError as error:
        raise ReadError(_NOT_TEXT) from error


def _eight_bit(content: bytes, legacy: str) -> str | None:
    """The detector is misled by a page's markup and by one broken character, so it is shown neither."""
    beyond_ascii = len(content.translate(None, _ASCII))
    if not beyond_ascii:
        return legacy

    def fits(encoding: str) -> bool:
        broken = len(content.decode(encoding, "replace")) - len(content.decode(encoding, "ignore"))
        return broken <= _MOST_DAMAGE * beyond_ascii

    is_believed = beyond_ascii < _SHORT and legacy in _CHINESE and fits(legacy)
    if fits("utf-8") and not (is_believed and _GBK_AS_UTF_8.search(content.decode(errors="ignore"))):
        return "utf-8"
    if is_believed:
        return legacy
    words = (word for word in _WORD_BREAK.split(content) if not word.isascii())
    evidence = b" ".join(islice(words, _MOST_WORDS))
    for encoding in filter(fits, sorted(_CHINESE, key=legacy.__ne__)):
        if _detected(evidence.decode(encoding, "ignore").encode(encoding, "ignore"), legacy) == encoding:
            return encoding
    return _detected(evidence, legacy)


def _detected(content: bytes, legacy: str) -> str | None:
    return chardet.detect(
        content,
        max_bytes=len(content) or 1,
        include_encodings=(*_UNICODE, *_CHINESE, "cp1252" if legacy in _CHINESE else legacy),
        no_match_encoding=legacy,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
