"""Pictures placed in cells, where Excel stores an error and WPS a formula."""

import re
from functools import cached_property

from chunkwright.ingest.office.package import RELATION, ArchivePart, Element
from chunkwright.ingest.office.pictures import picture_block
from chunkwright.model.blocks import Block

PICTURE_SIGNS = ("#VALUE!", "=DISPIMG(", "=_xlfn.DISPIMG(")
_WPS_NAME = re.compile(r'DISPIMG\("([^"]*)"')


class CellPictures:
    def __init__(self, workbook: ArchivePart):
        self._workbook = workbook

    def of(self, cell: Element, text: str) -> Block | None:
        if name := _WPS_NAME.search(text):
            return self._by_name.get(name[1], Block("image"))
        return self._by_number.get(cell.get("vm", ""))

    @cached_property
    def _by_name(self) -> dict[str, Block]:
        return {
            own.get("name", ""): picture_block(blip, own.get("descr", ""), part)
            for part in self._workbook.related("cellImage")
            for picture in (() if part.root is None else part.root.iter("{*}pic"))
            for own, blip in zip(picture.iter("{*}cNvPr"), picture.iter("{*}blip"), strict=False)
        }

    @cached_property
    def _by_number(self) -> dict[str, Block]:
        """A cell names a record, which names a rich value, which names a relation."""
        records = self._listed("sheetMetadata", "{*}valueMetadata/{*}bk/{*}rc[1]")
        links = self._listed("sheetMetadata", "{*}futureMetadata[@name='XLRICHVALUE']//{*}rvb")
        values, structures = (
            self._listed("rdRichValue", "{*}rv"),
            self._listed("rdRichValueStructure", "{*}s"),
        )
        files = {
            str(at): part.name_by_id(relation.get(RELATION + "id", ""))
            for part in self._workbook.related("richValueRel")
            for at, relation in enumerate(() if part.root is None else part.root)
        }
        pictures = {}
        for number, record in enumerate(records, 1):
            value = values[int(links[int(record.get("v", 0))].get("i", 0))]
            structure = structures[int(value.get("s", 0))]
            if structure.get("t", "").endswith("Image"):
                fields = {key.get("n"): own.text or "" for key, own in zip(structure, value, strict=False)}
                file = files.get(fields.get("_rvRel:LocalImageIdentifier", ""))
                pictures[str(number)] = Block("image", fields.get("Text", ""), image_part=file)
        return pictures

    def _listed(self, kind: str, path: str) -> list[Element]:
        return [found for root in self._workbook.related_roots(kind) for found in root.iterfind(path)]
