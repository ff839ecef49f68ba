"""Automatic numbering of lists and notes. The file holds only counters, so labels are worked out here."""

import re

from chunkwright.ingest.docx.styles import WordStyles
from chunkwright.ingest.docx.xml import number, value
from chunkwright.ingest.numerals import bullet_at, numeral
from chunkwright.ingest.office.package import Element, W, is_on

_COUNTER = re.compile("%([1-9])")
_LONGEST_PATTERN = 255  # each item repeats it, so a longer one could swell a small file without bound
NOTE_MARKS = {W + "footnoteReference": "footnotePr", W + "endnoteReference": "endnotePr"}
_USUAL_FORMATS = {"footnotePr": "decimal", "endnotePr": "lowerRoman"}


class Lists:
    def __init__(self, root: Element | None, styles: WordStyles):
        self._styles = styles
        self._lists = _by_id(root, "num", "numId")
        self._definitions = _by_id(root, "abstractNum", "abstractNumId")
        # Lists of one definition share their counters, unless one restarts them at its first item.
        self._counters: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, depth: int) -> str:
        instance, definition = self._lists.get(list_id), self._definition(list_id)
        if instance is None or definition is None:
            return ""
        overrides = _by_id(instance, "lvlOverride", "ilvl")
        levels = _by_id(definition, "lvl", "ilvl")
        for override in overrides.values():
            levels |= _by_id(override, "lvl", "ilvl")
        if (level := levels.get(str(depth))) is None:
            return ""

        def start(depth: int) -> int:
            restart = number(overrides.get(str(depth)), "startOverride")
            return (number(levels.get(str(depth)), "start") or 0) if restart is None else restart

        counters = self._counters.setdefault(definition, {})
        if (list_id, depth) not in self._begun and value(overrides.get(str(depth)), "startOverride"):
            counters.pop(depth, None)
        self._begun.add((list_id, depth))
        for outer in range(depth):
            counters.setdefault(outer, start(outer))
        counters[depth] = counters.get(depth, start(depth) - 1) + 1
        for inner in [inner for inner in counters if inner > depth]:
            restarts_after = number(levels.get(str(inner)), "lvlRestart")
            if restarts_after is None or depth < restarts_after:
                del counters[inner]

        def counter_text(counter: re.Match[str]) -> str:
            of = int(counter[1]) - 1
            number_format = None if is_on(value(level, "isLgl")) else _format(levels.get(str(of)))
            return numeral(counters.get(of, start(of)), number_format or "decimal")

        pattern = (value(level, "lvlText") or "").strip()[:_LONGEST_PATTERN]
        if value(level, "numFmt") == "bullet":
            return pattern if pattern in ("", "☐", "☒", "☑") else bullet_at(depth)
        return _COUNTER.sub(counter_text, pattern)

    def depth_of_style(self, list_id: str, style_id: str | None) -> str | None:
        """A list may name the style of each level, and the style then need not name its level."""
        levels = _by_id(self._definition(list_id), "lvl", "ilvl")
        return next((at for at, level in levels.items() if value(level, "pStyle") == (style_id or "")), None)

    def _definition(self, list_id: str) -> Element | None:
        definition = self._definitions.get(value(self._lists.get(list_id), "abstractNumId"))
        if style_id := value(definition, "numStyleLink"):
            linked = self._lists.get(self._styles.style(style_id).get("numId"))
            return self._definitions.get(value(linked, "abstractNumId"))
        return definition


def _format(level: Element | None) -> str | None:
    """A custom one stands among alternatives."""
    stated = None if level is None else next(level.iter(W + "numFmt"), None)
    return None if stated is None else stated.get(W + "format") or stated.get(W + "val")


def _by_id(parent: Element | None, name: str, id_name: str) -> dict[str | None, Element]:
    return {} if parent is None else {child.get(W + id_name): child for child in parent.findall(W + name)}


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
