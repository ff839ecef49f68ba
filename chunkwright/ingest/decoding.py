"""Bytes as text."""

import chardet
from chardet.registry import lookup_encoding

from chunkwright.model.errors import ReadError

# Offered every code page, the detector takes a few Chinese words for Cyrillic or Hebrew.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CHINESE = ("gb18030", "big5hkscs")
_NOT_TEXT = "corrupt: the content is not text in UTF-8, UTF-16, GBK, Big5 or Windows-1252; save it as UTF-8"


def decoded(content: bytes, declared: str = "") -> str:
    """Without its byte order mark. Raises ReadError for what is not text.

    A `declared` encoding is only a candidate, since pages are saved again without a change to it.
    """
    stated = lookup_encoding(declared) if declared else None
    legacy = stated or "cp1252"
    encoding = chardet.detect(
        content,
        max_bytes=len(content) or 1,
        include_encodings=(*_UNICODE, legacy, *(() if legacy in _CHINESE else _CHINESE)),
        no_match_encoding=legacy,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if not encoding:
        raise ReadError(_NOT_TEXT)
    try:
        # Sites cut their teasers in the middle of a character, which a browser shows as �.
        return content.decode(encoding, "replace" if stated else "strict")
    except UnicodeDecodeError as error:
        raise ReadError(_NOT_TEXT) from error
