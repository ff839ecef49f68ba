"""A paragraph's runs as the text that Word shows once tracked changes are accepted."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from chunkwright.ingest.docx.numbering import NOTE_MARKS, NoteMarks
from chunkwright.ingest.docx.styles import Properties, WordStyles
from chunkwright.ingest.docx.visibility import Visibility
from chunkwright.ingest.docx.xml import COVERED, DRAWINGS, first_child
from chunkwright.ingest.notation import RISES, lowered
from chunkwright.ingest.office.equations import equation_text
from chunkwright.ingest.office.package import ALTERNATIVES, MATH, Element, W, is_on, shown
from chunkwright.ingest.office.typesetting import is_monospaced
from chunkwright.ingest.symbols import inserted_symbol, typed_symbols
from chunkwright.model.blocks import AsideReason

_SIGNS = {W + "tab": "\t", W + "ptab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_RUN, _TEXTS = W + "r", (W + "t", W + "delText")
_DELETIONS, _EQUATIONS = (W + "del", W + "moveFrom"), (MATH + "oMath", MATH + "oMathPara")
_NEW_PAGE = W + "lastRenderedPageBreak"
_NO_TEXT = (W + "pPr", W + "sdtPr", W + "sdtEndPr", W + "rt")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_EMOJI = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}symEx"
_DEFAULT_SIZE = 20


@dataclass(slots=True)
class Inline:
    pieces: list[tuple[str, bool, int]] = field(default_factory=list)  # text, struck, rise: 1, 0 or -1
    removed: dict[AsideReason, str] = field(default_factory=dict)
    drawings: list[tuple[Element, AsideReason | None]] = field(default_factory=list)
    notes: list[tuple[Element, str, AsideReason | None]] = field(default_factory=list)  # reference, mark
    comments: list[tuple[str | None, AsideReason | None]] = field(default_factory=list)  # by id
    covered: bool = False  # some text takes up room but cannot be seen
    in_doubt: bool = False  # some of that may show after all
    bold: bool = True
    italic: bool = True
    monospaced: bool = True
    opening: str = ""  # the bold text that it begins with
    size: int = 0  # of the smallest run

    @property
    def text(self) -> str:
        return self.spaced_text.replace("\t", " ").strip()

    @property
    def spaced_text(self) -> str:
        if len(self.pieces) == 1 and not any(self.pieces[0][1:]):  # as most paragraphs are
            return _INVISIBLE.sub("", self.pieces[0][0])
        text = ""
        for struck, pieces in groupby(self.pieces, key=itemgetter(1)):
            inner = ""
            for rise, run in groupby(pieces, key=itemgetter(2)):
                words = "".join(map(itemgetter(0), run))
                inner += lowered(words) if rise < 0 else _marked(words, "sup", rise > 0)
            text += _marked(inner, "del", struck)
        return _INVISIBLE.sub("", text)


class InlineReader:
    def __init__(self, styles: WordStyles, visibility: Visibility, note_marks: NoteMarks):
        self._styles, self._visibility, self._note_marks = styles, visibility, note_marks
        self._in_field_code: list[bool] = []  # fields nest, and run over paragraphs

    def read(self, parent: Element, paragraph: Properties, into: Inline, gone: AsideReason | None) -> None:
        """`gone` is the reason why what stands here is not shown, if it is not."""
        for child in shown(parent):
            if (tag := child.tag) == _RUN:
                run = self._styles.run(first_child(child, "rPr"), paragraph)
                is_hidden = is_on(run.get("vanish")) and gone != "deleted"
                if self._visibility.hides(child, run):
                    run = run | {"invisible": ""}
                self._run(child, run, into, "hidden" if is_hidden else gone)
            elif tag in _DELETIONS:
                self.read(child, paragraph, into, "deleted")
            elif tag in _EQUATIONS:
                self._equation(child, paragraph, into, gone)
            elif tag not in _NO_TEXT:
                self.read(child, paragraph, into, gone)

    def end_paragraph(self, properties: Element | None) -> None:
        """A field left open by a careless writer must not swallow the rest of the document."""
        self._in_field_code = [False] * len(self._in_field_code)
        self._note_marks.end_paragraph(properties)

    def _run(self, element: Element, run: Properties, into: Inline, gone: AsideReason | None) -> None:
        for child in element:
            tag = child.tag
            if tag in _TEXTS:
                self._add(typed_symbols(child.text or "", run.get("font")), run, into, gone)
            elif tag in _SIGNS:
                self._add(_SIGNS[tag], run, into, gone)
                if child.get(W + "type") == "page":
                    self._note_marks.turn_page()
            elif tag == _NEW_PAGE:
                self._note_marks.turn_page()
            elif tag == W + "fldChar":
                self._field(child, run, into, gone)
            elif tag in DRAWINGS:
                into.drawings.append((child, gone))
            elif tag in NOTE_MARKS:
                self._note(child, into, gone)
            elif tag == W + "sym":
                sign = inserted_symbol(child.get(W + "char", ""), child.get(W + "font", ""))
                self._add(sign, run, into, gone)
            elif tag == ALTERNATIVES and len(child):
                self._run(child[0 if child[0].find(_EMOJI) is None else -1], run, into, gone)
            elif tag == W + "commentReference":
                into.comments.append((child.get(W + "id"), gone))
            elif tag == W + "ruby":
                self.read(child, run, into, gone)
            elif tag == COVERED:
                self._add(child.text or "", run | {"invisible": ""}, into, gone)
                if not gone and into.pieces and not into.pieces[-1][0].endswith(" "):
                    into.pieces.append((" ", False, False))
                into.in_doubt |= not gone and bool(child.get("doubt"))

    def _equation(
        self, equation: Element, paragraph: Properties, into: Inline, gone: AsideReason | None
    ) -> None:
        for element in list(equation.iter(MATH + "r")) if gone != "deleted" else ():
            run = self._styles.run(element.find(W + "rPr"), paragraph)
            if covered := "".join(own.text or "" for own in element.iterchildren(COVERED)):
                self._add(covered, {}, into, "hidden")
                into.in_doubt |= not gone
            if is_on(run.get("vanish")) or self._visibility.hides(element, run):
                self._add(equation_text(element), {}, into, "hidden")
                element.clear()
        self._add(equation_text(equation), {}, into, gone)

    def _field(self, sign: Element, run: Properties, into: Inline, gone: AsideReason | None) -> None:
        if (box := sign.find(f"{W}ffData/{W}checkBox")) is not None:
            state = next((s for name in ("checked", "default") for s in box.findall(W + name)), None)
            self._add("☒" if state is not None and is_on(state.get(W + "val", "")) else "☐", run, into, gone)
        stage = sign.get(W + "fldCharType")
        if stage != "begin":
            del self._in_field_code[-1:]
        if stage != "end":
            self._in_field_code.append(stage == "begin")

    def _note(self, reference: Element, into: Inline, gone: AsideReason | None) -> None:
        mark = ""
        if not gone and not is_on(reference.get(W + "customMarkFollows")):
            mark = self._note_marks.next_mark(reference)
            follows_mark = bool(into.pieces) and into.pieces[-1][2] > 0
            into.pieces.append((f",{mark}" if follows_mark else mark, False, True))
        into.notes.append((reference, mark, gone))

    def _add(self, text: str, run: Properties, into: Inline, gone: AsideReason | None) -> None:
        if not text or any(self._in_field_code):
            return
        struck = is_on(run.get("strike")) or is_on(run.get("dstrike"))
        if "invisible" in run and gone != "deleted" and not text.isspace():
            if not gone and text != text.strip():  # it takes up room, so its neighbours stay apart
                into.pieces.append((" ", False, False))
            into.covered |= not gone
            gone = "hidden"
        if gone:
            into.removed[gone] = into.removed.get(gone, "") + _marked(text, "del", struck)
            return
        into.pieces.append((text, struck, RISES.get(run.get("vertAlign", ""), 0)))
        if not text.isspace():
            size = int(stated) if (stated := run.get("sz", "")).isdecimal() else _DEFAULT_SIZE
            into.size = min(size, into.size or size)
            into.bold &= is_on(run.get("b"))
            into.italic = into.italic and is_on(run.get("i"))
            into.monospaced = into.monospaced and is_monospaced(run.get("font", ""))
        if into.bold:
            into.opening += text


def _marked(text: str, mark: str, applies: bool) -> str:
    words = text.strip()
    return text.replace(words, f"<{mark}>{words}</{mark}>", 1) if applies and words else text
