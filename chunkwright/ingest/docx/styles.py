"""The formatting that bears on meaning, with what it inherits from styles."""

import re

from chunkwright.ingest.docx.xml import Element, W, draws_borders, is_on, value

# Property name to value, such as {"jc": "center", "numId": "3", "vanish": ""}. "name" is the style's.
Format = dict[str, str]

_KEPT = {
    W + name: name for name in ("jc", "outlineLvl", "b", "sz", "vanish", "strike", "dstrike", "vertAlign")
}
_NUMBERING, _FRAME, _FONTS = W + "numPr", W + "framePr", W + "rFonts"
_HEADING_NAME = re.compile(r"(?:heading|标题) ?([1-9])")


class Styles:
    def __init__(self, root: Element | None):
        self._definitions = (
            {} if root is None else {s.get(W + "styleId"): s for s in root.findall(W + "style")}
        )
        self._resolved: dict[str | None, Format] = {}
        self._defaults = _stated(None if root is None else root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        self._normal = next(
            (
                style_id
                for style_id, style in self._definitions.items()
                if style.get(W + "type") == "paragraph" and is_on(style.get(W + "default"))
            ),
            None,
        )

    def paragraph(self, properties: Element | None) -> Format:
        return self._defaults | self.style(value(properties, "pStyle") or self._normal) | _stated(properties)

    def run(self, properties: Element | None, paragraph: Format) -> Format:
        if properties is None:
            return paragraph
        return paragraph | self.style(value(properties, "rStyle")) | _stated(properties)

    def style(self, style_id: str | None) -> Format:
        if style_id not in self._resolved:
            self._resolved[style_id] = {}  # ends a chain of styles that loops
            if (style := self._definitions.get(style_id)) is not None:
                name = (value(style, "name") or "").lower()
                own = {"name": name}
                if heading := _HEADING_NAME.fullmatch(name):
                    own["outlineLvl"] = str(int(heading[1]) - 1)
                if any(map(draws_borders, style.iter(W + "tblBorders", W + "tcBorders"))):
                    own["ruled"] = ""
                stated = _stated(style.find(W + "pPr")) | _stated(style.find(W + "rPr"))
                if "numId" in stated:
                    own["numberedStyle"] = style_id or ""
                self._resolved[style_id] = self.style(value(style, "basedOn")) | stated | own
        return self._resolved[style_id]


def _stated(properties: Element | None) -> Format:
    stated = {}
    for child in () if properties is None else properties:
        if name := _KEPT.get(tag := child.tag):
            stated[name] = child.get(W + "val", "")
        elif tag == _NUMBERING:
            stated |= {key: found for key in ("numId", "ilvl") if (found := value(child, key))}
        elif tag == _FRAME:
            stated["dropCap"] = child.get(W + "dropCap", "none")
        elif tag == _FONTS and (font := child.get(W + "ascii")):
            stated["font"] = font
    return stated
