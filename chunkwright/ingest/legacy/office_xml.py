"""Office 2003's XML, of which LibreOffice would show the hidden and deleted text as any other."""

import re

from lxml import etree

from chunkwright.ingest.office.package import Element, is_on
from chunkwright.model.blocks import AsideReason, SetAside
from chunkwright.model.errors import ReadError

_W = "{http://schemas.microsoft.com/office/word/2003/wordml}"
_SHEETS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_ANNOTATIONS: dict[str | None, AsideReason] = {"Word.Deletion": "deleted", "Word.Comment": "comment"}
_ROOT = re.compile(rb"[\xef\xbb\xbf\xff\xfe\s]*<.*?(?:wordDocument|Workbook)\s", re.DOTALL)
_HEAD_BYTES = 8192


def without_private_parts(content: bytes) -> tuple[bytes, tuple[SetAside, ...]]:
    """Any other content is returned as it is."""
    if not _ROOT.match(content[:_HEAD_BYTES].replace(b"\0", b"")):
        return content, ()
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, huge_tree=True
    )  # pictures are long texts
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise ReadError("corrupt: the file is not well-formed XML") from error
    styles = {style.get(_W + "styleId"): style for style in root.iter(_W + "style")}
    taken = [_take(each, why) for each in list(root.iter("{*}annotation")) if (why := _reason(each))]
    taken += [_take(run, "hidden") for run in list(root.iter(_W + "r")) if _is_hidden(run, styles)]
    for sheet in root.findall(_SHEETS + "Worksheet"):
        if "Hidden" in (sheet.findtext("{*}WorksheetOptions/{*}Visible") or ""):
            taken.append(_take(sheet, "hidden"))
    etree.strip_attributes(root, _SHEETS + "Formula")  # the saved results stand, without those sheets
    return etree.tostring(root, xml_declaration=True, encoding="utf-8"), tuple(a for a in taken if a.text)


def _reason(annotation: Element) -> AsideReason | None:
    return _ANNOTATIONS.get(annotation.get(_W + "type"))


def _take(element: Element, reason: AsideReason) -> SetAside:
    text = "".join(str(each.xpath("string()")) for each in element.iter(_W + "t", _W + "delText", "{*}Data"))
    if (parent := element.getparent()) is not None:
        parent.remove(element)
    return SetAside(reason, text)


def _is_hidden(run: Element, styles: dict[str | None, Element]) -> bool:
    """The first to say of the run, its style, its paragraph's style, and the styles that those build on."""
    holders = [run]
    named = (
        run.find(f"{_W}rPr/{_W}rStyle"),
        *(p.find(f"{_W}pPr/{_W}pStyle") for p in run.iterancestors(_W + "p")),
    )
    for name in named:
        while name is not None and (style := styles.get(name.get(_W + "val"), run)) not in holders:
            holders.append(style)
            name = style.find(_W + "basedOn")
    marks = (mark for holder in holders for mark in holder.iterfind(f"{_W}rPr/{_W}vanish"))
    return next((is_on(mark.get(_W + "val", "on")) for mark in marks), False)
