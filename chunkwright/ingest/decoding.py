"""Bytes as text: in the encoding that is stated, or else in the one that chardet is sure of."""

import re
import unicodedata
from contextlib import suppress

import chardet
from chardet.registry import lookup_encoding

from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

# Offered the code pages of DOS and mainframes too, chardet is wrong more often.
_NOT_LATIN = (
    "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "cp1251", "cp1253", "cp1255", "cp1256", "cp866",
    "cp874", "koi8-r",
)  # fmt: skip
_DETECTED = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso2022_jp_2", "cp1250",
    "cp1252", "cp1254", "cp1257", "iso8859-2", "mac-roman", *_NOT_LATIN,
)  # fmt: skip
_LEAST_BYTES, _LEAST_BYTES_IN_DOUBT, _HIGH_CONFIDENCE = 8, 18, 0.2  # beyond ASCII, to tell another script by
_LEAST_CONFIDENCE = 0.1  # a sentence scores 0.15 or more, and most wrong answers under 0.05
# Names and figures score less, but may still be far likelier in one language than in any other.
_LEAST_WITH_LEAD, _LEAD, _LEAST_BYTES_FOR_LEAD = 0.02, 10, 16
_BY_MARK = ("utf-8-sig", "utf-16", "utf-32")
_GBK_AS_UTF_8 = re.compile("[\0-\x7f]*+(?:[\u0250-\u07ff][\0-\x7f]*+){1,8}")  # 通知 in GBK is valid UTF-8
# What Windows writes under each name. Only cp950 has Big5's euro sign.
_VARIANTS = {
    "ascii": ("cp1252",),
    "iso8859-1": ("cp1252",),
    "big5hkscs": ("big5hkscs", "cp950"),
    "euc_kr": ("cp949",),
    "shift_jis_2004": ("cp932", "shift_jis_2004"),
}
_UNASKED = ("iso-8859-1", "cp1252")  # what a server says when it has not been told
_MOST_DAMAGE = 0.05  # broken characters to each byte beyond ASCII: sites cut teasers within a character
_ASCII = bytes(range(128))
_CONTROLS = bytes([*range(9), *range(14, 32)])  # UTF-16, ISO-2022-JP and binary files have them
_LONG_ASCII = re.compile(rb"([\0-\x7f]{12})[\0-\x7f]+([\0-\x7f]{12})")
_TAG = re.compile(
    rb"<!--.*?-->|<(?:meta[^<>]{,200}charset|\?xml[^<>]{,50}encoding)\s*=\s*[\"']?(?!utf-?(?:16|32))([\w-]+)",
    re.IGNORECASE | re.DOTALL,
)
_TAG_WITHIN = 8192
_OF_NAMES = ("utf-8", "gb18030", "big5hkscs", "cp932", "cp949", "cp866", "cp850")
_LEAST_FOR_NAMES = 0.002  # below it, a name is mostly rare Chinese
_NO_OPTIONS = ReadOptions()


def decoded(content: bytes, options: ReadOptions = _NO_OPTIONS, *, is_page: bool = False) -> str:
    """Without its byte order mark. Raises ReadError where the encoding is not known."""
    return content.decode(encoding_of(content, options, is_page=is_page), "replace").removeprefix("\ufeff")


def encoding_of(content: bytes, options: ReadOptions, *, is_page: bool = False) -> str:
    found, confidence = _detected(content)
    is_sure = confidence >= _LEAST_CONFIDENCE or (confidence >= _LEAST_WITH_LEAD and _has_no_rival(content))
    sure = found if is_sure and not _is_chance(content, found, confidence) else None
    tagged = next(filter(None, _TAG.findall(content[:_TAG_WITHIN])), b"").decode() if is_page else ""
    stated = [options.charset, tagged, options.encoding, "utf-8" if is_page else "", sure]
    if options.charset.lower() in _UNASKED:
        stated.append(stated.pop(0))
    # UTF-8 states itself as a mark does, and editors save a page in it without a change to its tag.
    if sure in _BY_MARK or (sure == "utf-8" and not _GBK_AS_UTF_8.fullmatch(content.decode(errors="ignore"))):
        return sure
    for name in filter(None, stated):
        if encoding := _fitting(content, name):
            return encoding
    if options.encoding:
        raise ReadError(f"encoding: the text is not in {options.encoding}; name another with --encoding")
    if not found and b"\0" in content:
        raise ReadError("corrupt: the content is not text; if it is, name its encoding with --encoding")
    raise ReadError(
        "encoding: the text is not UTF-8, and its encoding cannot be told for sure; "
        "name it with --encoding, such as --encoding gbk, or save the file as UTF-8"
    )


def encoding_of_names(names: bytes) -> str:
    """Those in an archive. They are short, and a wrong guess costs no text, so there is always an answer."""
    if names.isascii():
        return "ascii"
    found = chardet.detect(names, include_encodings=_OF_NAMES, no_match_encoding="cp850", compat_names=False)
    if found["encoding"] == "utf-8":
        is_doubtful = bool(_GBK_AS_UTF_8.fullmatch(names.decode(errors="ignore"))) and _is_in(names, "gb2312")
    else:
        is_doubtful = found["confidence"] < _LEAST_FOR_NAMES and _is_in(names, "gbk")
    return "gb18030" if is_doubtful else found["encoding"] or "cp850"


def _is_in(content: bytes, codec: str) -> bool:
    return "\ufffd" not in content.decode(codec, "replace")


def _detected(content: bytes) -> tuple[str | None, float]:
    """Plain UTF-8 need not wait while chardet loads its models to name the language."""
    plain = content.replace(b"\x1b[", b"")  # a terminal's colours
    if len(plain.translate(None, _CONTROLS)) == len(plain):
        with suppress(UnicodeError):
            has_mark = content.decode().startswith("\ufeff")
            return "utf-8-sig" if has_mark else "ascii" if content.isascii() else "utf-8", 1
    found = chardet.detect(
        _evidence(content),
        max_bytes=len(content) or 1,
        include_encodings=_DETECTED,
        no_match_encoding=None,
        prefer_superset=True,
        compat_names=False,
    )
    return found["encoding"], found["confidence"]


def _is_chance(content: bytes, found: str | None, confidence: float) -> bool:
    """A few bytes fit many encodings, however sure chardet is."""
    if found == "utf-8" and _GBK_AS_UTF_8.fullmatch(text := content.decode(errors="ignore")):
        runs = re.findall("(?<![A-Za-z])[\u0250-\u07ff]+", text)
        scripts = ({unicodedata.name(each, "").partition(" ")[0] for each in run} for run in runs)
        return any(unicodedata.category(run[0]) in ("Mn", "Cn") for run in runs) or any(
            len(s) > 1 for s in scripts
        )
    least = _LEAST_BYTES if confidence >= _HIGH_CONFIDENCE else _LEAST_BYTES_IN_DOUBT
    return found in _NOT_LATIN and len(content.translate(None, _ASCII)) < least


def _has_no_rival(content: bytes) -> bool:
    if len(content.translate(None, _ASCII)) < _LEAST_BYTES_FOR_LEAD:
        return False
    best, *others = chardet.detect_all(_evidence(content), ignore_threshold=True, include_encodings=_DETECTED)
    rivals = (other["confidence"] for other in others if other["language"] != best["language"])
    return best["language"] in ("zh", "ja", "ko") and best["confidence"] > _LEAD * max(rivals, default=0)


def _evidence(content: bytes) -> bytes:
    """Shown long runs of English or markup, chardet is sure of Windows-1252 whatever stands between them."""
    if b"\0" not in content and not content.isascii():
        content = _LONG_ASCII.sub(rb"\1 \2", content)
    return content.removesuffix(b"\x1a")  # DOS's end of file would pass for binary


def _fitting(content: bytes, name: str) -> str | None:
    """The codec for the name, unless the content cannot be in it."""
    known = lookup_encoding(name) or name if name.isprintable() else ""
    codecs = _VARIANTS.get(known, (known,))
    with suppress(LookupError):
        for codec in codecs:
            with suppress(UnicodeError):
                content.decode(codec)
                return codec
        broken = len(content.decode(codecs[0], "replace")) - len(content.decode(codecs[0], "ignore"))
        if broken <= _MOST_DAMAGE * len(content.translate(None, _ASCII)):
            return codecs[0]
    return None
