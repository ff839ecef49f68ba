"""The formatting that bears on meaning, with what it inherits from styles."""

import re

from chunkwright.ingest.docx.xml import draws_borders, packed, value
from chunkwright.ingest.office.package import Element, W, is_on

# Property name to value, such as {"jc": "center", "numId": "3", "vanish": ""}. "name" is the style's.
Properties = dict[str, str]

_KEPT = {
    W + name: name
    for name in (
        *("jc", "outlineLvl", "b", "i", "sz", "vanish", "strike", "dstrike", "vertAlign"),
        *("highlight", "outline", "shadow", "emboss", "imprint"),
    )
}
_COLOR, _SHADING = W + "color", W + "shd"
_EFFECTS = {
    "{http://schemas.microsoft.com/office/word/2010/wordml}" + name
    for name in ("textOutline", "textFill", "glow", "shadow")
}
_NUMBERING, _FRAME, _FONTS = W + "numPr", W + "framePr", W + "rFonts"
_HEADING_NAME = re.compile(r"(?:heading|标题) ?([1-9])")


class WordStyles:
    def __init__(self, root: Element | None):
        self._definitions = (
            {} if root is None else {s.get(W + "styleId"): s for s in root.findall(W + "style")}
        )
        self._base = [] if root is None else root.findall(f"{W}docDefaults/*")
        self._resolved: dict[str | None, Properties] = {}
        self._defaults = _stated(None if root is None else root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        self.default_color = self._defaults.get("color")
        self._normal = next(
            (
                style_id
                for style_id, style in self._definitions.items()
                if style.get(W + "type") == "paragraph" and is_on(style.get(W + "default"))
            ),
            None,
        )

    def paragraph(self, properties: Element | None) -> Properties:
        return self._defaults | self.style(value(properties, "pStyle") or self._normal) | _stated(properties)

    def run(self, properties: Element | None, paragraph: Properties) -> Properties:
        if properties is None:
            return paragraph
        return paragraph | self.style(value(properties, "rStyle")) | _stated(properties)

    def lineage(self, paragraph_style: str, table_style: str) -> list[Element]:
        """The definitions that a paragraph inherits from, the nearest first."""
        return self.chain(paragraph_style or self._normal) + self.chain(table_style) + self._base

    def chain(self, style_id: str | None) -> list[Element]:
        found: list[Element] = []
        while (style := self._definitions.get(style_id)) is not None and style not in found:
            found.append(style)
            style_id = value(style, "basedOn")
        return found

    def filled_frames(self) -> set[str | None]:
        """The styles that put a paragraph in a shaded frame."""
        framed = (name for name, own in self._definitions.items() if own.find(f"{W}pPr/{_FRAME}") is not None)
        return {name for name in framed if "paragraphShading" in self.style(name)}

    def style(self, style_id: str | None) -> Properties:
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


def _adds_color(effect: Element) -> bool:
    """WPS repeats every theme colour as a plain fill of the letters, which adds nothing."""
    if effect.tag.endswith("}textFill"):
        return effect.find("{*}gradFill") is not None
    return effect.find("{*}noFill") is None and len(effect) > 0


def _stated(properties: Element | None) -> Properties:
    stated: Properties = {}
    if properties is None:
        return stated
    for child in properties:
        if name := _KEPT.get(tag := child.tag):
            stated[name] = child.get(W + "val", "")
        elif tag == _NUMBERING:
            stated |= {key: found for key in ("numId", "ilvl") if (found := value(child, key))}
        elif tag == _FRAME:
            stated["dropCap"] = child.get(W + "dropCap", "none")
        elif tag == _FONTS and (font := child.get(W + "ascii")):
            stated["font"] = font
        elif tag == _COLOR:
            stated["color"] = packed(child)
        elif tag == _SHADING:
            stated["paragraphShading" if properties.tag == W + "pPr" else "runShading"] = packed(child)
        elif tag in _EFFECTS and _adds_color(child):
            stated["effect"] = ""
    return stated
