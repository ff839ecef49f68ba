"""Bytes as text: in the encoding that is stated, or else in the one that chardet is sure of."""

import re
import unicodedata
from contextlib import suppress

import chardet
from chardet.registry import lookup_encoding

from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

_BY_MARK = ("utf-8-sig", "utf-16", "utf-32")
_LATIN = ("cp1250", "cp1252", "cp1254", "cp1257", "iso8859-2", "mac-roman")
_CJK = ("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949")
# Offered the code pages of DOS and mainframes too, chardet is wrong more often.
_OF_TEXT = (
    *_BY_MARK, *_LATIN, *_CJK, "ascii", "utf-8", "utf-16-le", "utf-16-be", "iso2022_jp_2",
    "cp1251", "cp1253", "cp1255", "cp1256", "cp866", "cp874", "koi8-r",
)  # fmt: skip
_OF_NAMES = ("utf-8", "gb18030", "big5hkscs", "cp932", "cp949", "cp866", "cp850")
_LEAST_CONFIDENCE, _LEAST_LEAD = 0.05, 1  # over the next reading that differs, times the bytes beyond ASCII
_LATIN_LEAD = 0.25  # these code pages read so much alike that none leads by much
_CASED = ("cp1251", "cp1253", "koi8-r")  # the capitals of one are small letters of another
# Letters on which Windows' Latin code pages agree, and signs where no letter of another encoding would stand.
_WESTERN = re.compile(
    r"(?<=[A-Za-z])(?:[äéóöüß](?![A-Z])|’(?:[dmst]|ll|re|ve)\b|(?:(?<=s)’|[”…™®²])(?![@-\uffff]))"
    r"|(?<![@-\uffff])(?:‘\w[ -~]*’|[“ÄÉÖÜ](?=[A-Za-z]{2}|\d)|°[CF]\b|¥\d|µ[glms]\b"
    r"|[’”–—…•™©®°±×§·€£½\xa0](?![@-\uffff]))"
)
_CJK_CONFIDENCE, _CJK_ODDS, _CJK_BYTES = 0.02, 10, 16  # names and figures score little, but fit nothing else
_ODDS = 2  # in a long text the least edge adds up to a lead
_DOS_CONFIDENCE = 0.2  # any East Asian text reads as some Russian in cp866
_LEAST_FOR_NAMES = 0.002  # below it, a name is mostly rare Chinese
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
_RULE = re.compile(rb"([\x80-\xff].)\1{2,}")  # a table's ─── would outvote its words
_TAG = re.compile(
    rb"<!--.*?-->|<(?:meta[^<>]{,200}charset|\?xml[^<>]{,50}encoding)\s*=\s*[\"']?(?!utf-?(?:16|32))([\w-]+)",
    re.IGNORECASE | re.DOTALL,
)
_TAG_WITHIN = 8192
_NO_OPTIONS = ReadOptions()


def decoded(content: bytes, options: ReadOptions = _NO_OPTIONS, *, is_page: bool = False) -> str:
    """Without its byte order mark. Raises ReadError where the encoding is not known."""
    return content.decode(encoding_of(content, options, is_page=is_page), "replace").removeprefix("\ufeff")


def encoding_of(content: bytes, options: ReadOptions, *, is_page: bool = False) -> str:
    sure = _sure_encoding(content)
    # UTF-8 states itself as a mark does, and editors save a page in it without a change to its tag.
    if sure in _BY_MARK or (sure == "utf-8" and not _GBK_AS_UTF_8.fullmatch(content.decode(errors="ignore"))):
        return sure
    tagged = next(filter(None, _TAG.findall(content[:_TAG_WITHIN])), b"").decode() if is_page else ""
    stated = [options.charset, tagged, options.encoding, "utf-8" if is_page else "", sure]
    if options.charset.lower() in _UNASKED:
        stated.append(stated.pop(0))
    for name in filter(None, stated):
        if encoding := _fitting(content, name):
            return encoding
    if options.encoding:
        raise ReadError(f"encoding: the text is not in {options.encoding}; name another with --encoding")
    if b"\0" in content:
        raise ReadError("corrupt: the content is not text; if it is, name its encoding with --encoding")
    raise ReadError(
        "encoding: the text is not UTF-8, and its encoding cannot be told for sure; "
        "name it with --encoding, such as --encoding gbk, or save the file as UTF-8"
    )


def encoding_of_names(names: bytes) -> str:
    """Those in an archive. They are short, and a wrong guess costs no text, so there is always an answer."""
    found, confidence = _readings(names, _OF_NAMES)[0]
    if found == "utf-8":
        is_chinese = bool(_GBK_AS_UTF_8.fullmatch(names.decode(errors="ignore"))) and _is_in(names, "gb2312")
    else:
        is_chinese = confidence < _LEAST_FOR_NAMES and _is_in(names, "gbk")
    return "gb18030" if is_chinese else found or "cp850"


def _readings(content: bytes, encodings: tuple[str, ...]) -> list[tuple[str, float]]:
    """Each encoding that fits, with its confidence, the likeliest first."""
    plain = content.replace(b"\x1b[", b"")  # a terminal's colours
    if len(plain.translate(None, _CONTROLS)) == len(plain):
        with suppress(UnicodeError):  # plain UTF-8 need not wait while chardet loads its models
            has_mark = content.decode().startswith("\ufeff")
            return [("utf-8-sig" if has_mark else "ascii" if content.isascii() else "utf-8", 1)]
    # Shown long runs of English or markup, chardet is sure of Windows-1252 whatever stands between them.
    is_whole = b"\0" in content or content.isascii()
    evidence = content if is_whole else _RULE.sub(rb"\1", _LONG_ASCII.sub(rb"\1 \2", content))
    found = chardet.detect_all(
        evidence.removesuffix(b"\x1a"),  # DOS's end of file would pass for binary
        max_bytes=len(content) or 1,
        include_encodings=encodings,
        ignore_threshold=True,
        no_match_encoding=None,
        compat_names=False,
    )
    return [(each["encoding"] or "", each["confidence"]) for each in found]


def _sure_encoding(content: bytes) -> str:
    """Empty where chardet is not sure."""
    scores = dict(_readings(content, _OF_TEXT))
    for name in scores.keys() & _CASED:  # its models know little of capitals
        small = _ASCII + bytes(range(128, 256)).decode(name, "replace").lower().encode(name, "replace")
        scores[name] = max(scores[name], dict(_readings(content.translate(small), (name,))).get(name, 0))
    (best, confidence), *others = sorted(scores.items(), key=lambda each: -each[1])
    if "cp1252" in scores and best != "mac-roman" and _is_western(content):
        return "cp1252"
    if best == "cp866" and confidence < _DOS_CONFIDENCE:
        return ""
    if not others:
        return "" if best == "utf-8" and _is_garbled(content.decode(errors="ignore")) else best
    text = content.decode(best, "replace")
    rival = next((score for name, score in others if content.decode(name, "replace") != text), 0)
    count = len(content.translate(None, _ASCII))
    if best in _CJK and count >= _CJK_BYTES and confidence >= max(_CJK_CONFIDENCE, _CJK_ODDS * rival):
        return best
    lead = (confidence - rival) * count
    odds, least_lead = (0, _LATIN_LEAD) if best in _LATIN else (_ODDS, _LEAST_LEAD)
    return best if confidence >= max(_LEAST_CONFIDENCE, odds * rival) and lead >= least_lead else ""


def _is_western(content: bytes) -> bool:
    """English with a few signs or accents gives statistics nothing to weigh."""
    return _WESTERN.sub("", content.decode("cp1252", "replace")).isascii()


def _is_garbled(text: str) -> bool:
    """A word of GBK that is read as UTF-8 mixes scripts, or begins with an accent."""
    words = re.findall("(?<![A-Za-z])[\u0250-\u07ff]+", text) if _GBK_AS_UTF_8.fullmatch(text) else ()
    return any(
        unicodedata.category(word[0]) in ("Mn", "Cn")
        or len({unicodedata.name(letter, "").partition(" ")[0] for letter in word}) > 1
        for word in words
    )


def _is_in(content: bytes, codec: str) -> bool:
    return "\ufffd" not in content.decode(codec, "replace")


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
