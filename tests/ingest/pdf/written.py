"""One-page PDFs written object by object, for what reportlab cannot draw."""

import math
import struct
import zlib

from chunkwright.layout.line_joining import close_gaps
from chunkwright.layout.lines import find_lines

HELVETICA = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
# Neither the file nor the machine has it, so that nothing can gainsay its map.
UNKNOWN_FONT = "/Type /Font /Subtype /Type1 /BaseFont /Unheld /FontDescriptor << /Flags 4 >>"
SENTENCE = "The gauge rose after rain."


def song(encoding):
    return (
        f"<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /{encoding} /DescendantFonts [<<"
        " /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light /DW 1000 /W [1 95 500]"
        " /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 4 >> /FontDescriptor <<"
        " /Type /FontDescriptor /FontName /STSong-Light /Flags 6 /Ascent 880 /Descent -120"
        " /FontBBox [0 -120 1000 880] /ItalicAngle 0 /StemV 50 >> >>] >>"
    )


def stream(data, entries=""):
    return f"<< {entries} /Length {len(data)} >>\nstream\n{data}\nendstream"


def text(words, x=100, y=500, size=10, state="", degrees=0):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    font, string = ("F", f"({words})") if words.isascii() else ("S", f"<{words.encode('utf-16-be').hex()}>")
    return f"q BT /{font} {size} Tf {state} {cos:f} {sin:f} {-sin:f} {cos:f} {x} {y} Tm {string} Tj ET Q\n"


def picture(x, y, width, height):
    return f"q {width} 0 0 {height} {x} {y} cm BI /W 1 /H 1 /CS /G /BPC 8 ID @ EI Q\n"


def write(folder, commands, *objects, page="", catalog="", resources="", fonts="", packed=False):
    """Further objects are numbered from 5. The page inherits its size and resources."""
    bodies = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 600 800] /Resources <<"
        f" /Font << /F {HELVETICA} /S {song('UniGB-UCS2-H')} /V {song('UniGB-UCS2-V')} {fonts} >>"
        " /ExtGState << /Faint << /ca 0.2 >> /Clear << /ca 0 /CA 0 >> /Multiply << /BM /Multiply >> >>"
        f" {resources} >> >>",
        f"<< /Type /Page /Parent 2 0 R /Contents 4 0 R {page} >>",
        stream(commands),
        *objects,
    ]
    loose = dict(enumerate(bodies, 1))
    pack, table = len(bodies) + 1, len(bodies) + 2
    rows = {0: (0, 0, 0), pack: (0, 0, 0)}
    if packed:
        first, second = loose.pop(1), loose.pop(3)
        head = f"1 0 3 {len(first)} "
        data = zlib.compress((head + first + second).encode()).decode("latin-1")
        loose[pack] = stream(data, f"/Type /ObjStm /N 2 /First {len(head)} /Filter /FlateDecode")
        rows |= {1: (2, pack, 0), 3: (2, pack, 1)}
    file = "%PDF-1.7\n"
    for number, body in loose.items():
        rows[number] = (1, len(file), 0)
        file += f"{number} 0 obj\n{body}\nendobj\n"
    start = len(file)
    rows[table] = (1, start, 0)
    index = b"".join(struct.pack(">BIB", *rows[number]) for number in sorted(rows)).decode("latin-1")
    trailer = stream(index, f"/Type /XRef /Size {table + 1} /W [1 4 1] /Root 1 0 R")
    path = folder / "written.pdf"
    path.write_bytes(f"{file}{table} 0 obj\n{trailer}\nendobj\nstartxref\n{start}\n%%EOF\n".encode("latin-1"))
    return path


def lines(content):
    return [line.text for line in close_gaps(find_lines(content.words))]


def said(words):
    return " ".join(word.text for word in words)
