"""The marks of footnotes and endnotes, which each section numbers in its own way."""

from chunkwright.ingest.docx.numerals import numeral
from chunkwright.ingest.docx.xml import Element, W, number, value

NOTE_MARKS = {W + "footnoteReference": "footnotePr", W + "endnoteReference": "endnotePr"}
_USUAL_FORMATS = {"footnotePr": "decimal", "endnotePr": "lowerRoman"}


class NoteMarks:
    def __init__(self, body: Element):
        found = (each for each in body.iter(W + "sectPr") if not list(each.iterancestors(W + "sectPrChange")))
        self._sections = list(found)[::-1]  # each is stated at its end; the last here is the current one
        self._counts = dict.fromkeys(_USUAL_FORMATS, 0)

    def next_mark(self, reference: Element) -> str:
        kind = NOTE_MARKS[reference.tag]
        settings, start = self._settings(kind), number(self._settings(kind), "numStart")
        self._counts[kind] += 1
        count = self._counts[kind] + (0 if start is None else start - 1)
        return numeral(count, value(settings, "numFmt") or _USUAL_FORMATS[kind])

    def end_paragraph(self, properties: Element | None) -> None:
        if len(self._sections) > 1 and self._sections[-1].getparent() is properties:
            self._sections.pop()
            self._restart("eachSect")
            if value(self._sections[-1], "type") != "continuous":
                self.turn_page()

    def turn_page(self) -> None:
        self._restart("eachPage")

    def _restart(self, occasion: str) -> None:
        for kind in self._counts:
            if value(self._settings(kind), "numRestart") == occasion:
                self._counts[kind] = 0

    def _settings(self, kind: str) -> Element | None:
        return self._sections[-1].find(W + kind) if self._sections else None
