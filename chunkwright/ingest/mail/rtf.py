"""Outlook's RTF bodies as HTML. Most only wrap the HTML that was sent, as MS-OXRTFEX describes."""

import re
from html import escape
from itertools import groupby
from typing import NamedTuple

from compressed_rtf import decompress

_TOKEN = re.compile(
    rb"\\([a-z]+)(-?\d{1,10})? ?|\\'([\da-f]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.I | re.DOTALL
)
_FONT = re.compile(rb"\\f(\d{1,10})[^;]{,80}?\\fcharset(\d{1,3})")
_CODE_PAGES = {
    128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257,
    204: 1251, 222: 874, 238: 1250,
}  # fmt: skip
_NOT_TEXT = {"fonttbl", "colortbl", "stylesheet", "info", "pict", "objdata", "fldinst", "header", "footer"}
_CHARACTERS = {
    "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“",
    "rdblquote": "”", "~": " ", "_": "-", "\\": "\\", "{": "{", "}": "}", "emspace": " ", "enspace": " ",
}  # fmt: skip
_BREAKS = {"par": "<br>", "line": "<br>", "\n": "<br>", "\r": "<br>", "nestcell": " ", "nestrow": "<br>"}
_MARKS = {"v": "span hidden", "deleted": "span hidden", "strike": "del", "super": "sup", "sub": "sub"}


class _GroupState(NamedTuple):
    code_page: int = 1252
    is_skipped: bool = False
    is_tag: bool = False  # of the wrapped HTML
    is_stand_in: bool = False  # for that HTML, shown only by readers of RTF
    fallback: int = 1  # the characters that follow a Unicode one, for older readers
    marks: frozenset[str] = frozenset()
    in_table: bool = False


def unpacked_rtf(packed: bytes) -> bytes:
    try:
        rtf: bytes = decompress(packed)
    except Exception as error:  # the library raises no narrower kind
        raise ValueError("the RTF is damaged") from error
    return rtf


def rtf_markup(rtf: bytes) -> str:
    reader = _RtfReader(rtf)
    for token in _TOKEN.finditer(rtf):
        reader.read(*token.groups())
    return reader.markup()


class _RtfReader:
    def __init__(self, rtf: bytes) -> None:
        self._wraps_html = rb"\fromhtml" in rtf[:200]
        self._usual = int(found[1]) if (found := re.search(rb"\\ansicpg(\d{3,5})", rtf)) else 1252
        self._fonts = {int(font): _CODE_PAGES.get(int(own), self._usual) for font, own in _FONT.findall(rtf)}
        self._groups, self._state = list[_GroupState](), _GroupState(self._usual)
        self._runs: list[tuple[_GroupState, bytes | str]] = []
        self._owed, self._is_optional = 0, False

    def read(self, word: bytes, number: bytes, code: bytes, symbol: bytes, brace: bytes, text: bytes) -> None:
        if brace:
            self._owed = 0
            if brace == b"{":
                self._groups.append(self._state)
            elif self._groups:
                self._state = self._groups.pop()
        elif word or symbol:
            self._control((word or symbol).decode("latin-1"), int(number or 1))
        else:
            raw = text or bytes.fromhex(code.decode())
            raw, self._owed = raw[self._owed :], max(self._owed - len(raw), 0)
            self._add(raw)

    def _control(self, word: str, number: int) -> None:
        state, is_optional, self._is_optional = self._state, self._is_optional, word == "*"
        if word == "htmltag":
            state = state._replace(is_tag=True, is_stand_in=False, code_page=self._usual)
        elif is_optional or word in _NOT_TEXT:
            state = state._replace(is_skipped=True)
        elif word == "htmlrtf":
            state = state._replace(is_stand_in=bool(number))
        elif word == "f":
            state = state._replace(code_page=self._fonts.get(number, self._usual))
        elif word == "uc":
            state = state._replace(fallback=number)
        elif word == "u":
            self._add(chr(number & 0xFFFF))
            self._owed = state.fallback
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word].encode() if word in "\\{}" else _CHARACTERS[word])
        elif self._wraps_html:
            self._add("\n" if word in _BREAKS else "")
        elif word in _MARKS:
            state = state._replace(marks=state.marks | {word} if number else state.marks - {word})
        elif word in ("plain", "nosupersub"):
            state = state._replace(marks=frozenset() if word == "plain" else state.marks - {"super", "sub"})
        elif word in ("intbl", "pard"):
            state = state._replace(in_table=word == "intbl")
        elif tag := {"cell": "<td>", "row": "<tr><td>"}.get(word):
            self._add(tag, is_tag=True, in_table=True)
        elif word in _BREAKS:
            self._add(_BREAKS[word], is_tag=True)
        self._state = state

    def _add(self, text: bytes | str, is_tag: bool = False, in_table: bool = False) -> None:
        state = self._state
        if text and not state.is_skipped and not state.is_stand_in:
            if is_tag:
                state = state._replace(is_tag=True, marks=frozenset(), in_table=in_table or state.in_table)
            self._runs.append((state, text))

    def markup(self) -> str:
        pieces = []
        for in_table, runs in groupby(self._runs, key=lambda run: run[0].in_table):
            same = groupby(runs, key=lambda run: (run[0], isinstance(run[1], bytes)))
            inner = "".join(_marked(state, [text for _, text in own]) for (state, _), own in same)
            if in_table:  # RTF ends its cells and rows, where HTML begins them
                inner = f"<table><tr><td>{inner.replace('<td><tr>', '<tr>').removesuffix('<tr><td>')}</table>"
            pieces.append(inner)
        return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _marked(state: _GroupState, pieces: list[bytes | str]) -> str:
    """The bytes of one character may come in several pieces."""
    text = b"".join(piece for piece in pieces if isinstance(piece, bytes)).decode(
        f"cp{state.code_page}", "replace"
    )
    text += "".join(piece for piece in pieces if isinstance(piece, str))
    text = text if state.is_tag else escape(text, quote=False)
    for tag in sorted(map(_MARKS.__getitem__, state.marks)):
        text = f"<{tag}>{text}</{tag.split()[0]}>"
    return text
