"""Bytes as text."""

import chardet

from chunkwright.model.errors import ReadError

# Offered every code page, the detector takes a few Chinese words for Cyrillic or Hebrew.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252")


def decoded(content: bytes) -> str:
    """Without its byte order mark. Raises ReadError for what is not text."""
    found = chardet.detect(
        content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS, compat_names=False
    )
    if not (encoding := found["encoding"]):
        raise ReadError("corrupt: the content is not text")
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        raise ReadError(f"corrupt: byte {error.start} is not {encoding} text; save it as UTF-8") from error
