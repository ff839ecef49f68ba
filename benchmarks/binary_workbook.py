"""An .xlsb file, which no library here writes."""

import struct
from zipfile import ZipFile


def write_xlsb(path, text, drawn=None):
    """A sheet named Fees, with a short text. `drawn` is the saved result of RAND() beside it."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def related(kind, target):
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="r" Target="{target}" '
            f'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"/></Relationships>'
        )

    sheets = record(143) + record(156, struct.pack("<II", 0, 1) + wide("r") + wide("Fees")) + record(144)
    row = record(0, struct.pack("<IIHHBI", 0, 0, 300, 0, 0, 0)) + record(6, bytes(8) + wide(text))
    if drawn is not None:
        formula = b"\x19\x01\0\0\x41\x3f\0"
        row += record(9, struct.pack("<IIdHI", 1, 0, drawn, 2, len(formula)) + formula + bytes(4))
    with ZipFile(path, "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension='
            '"bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/></Types>',
        )
        archive.writestr("_rels/.rels", related("officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/_rels/workbook.bin.rels", related("worksheet", "worksheets/sheet1.bin"))
        archive.writestr("xl/workbook.bin", record(131) + sheets + record(132))
        archive.writestr(
            "xl/worksheets/sheet1.bin", record(129) + record(145) + row + record(146) + record(130)
        )
