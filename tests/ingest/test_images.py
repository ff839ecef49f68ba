import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

import chunkwright
from chunkwright.ingest import read_document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from tests.files import lettered
from tests.ocr.printed import chinese_notice

LINES = ["The harbour ferry will not sail on Monday", "while the north landing is being repaired."]
TEXT = " ".join(LINES)


def read(path, **options):
    return read_document(path, ReadOptions(**options))


def text_of(document):
    return " ".join(block.text for block in document.blocks)


def turned_by_exif(page):
    exif = Image.Exif()
    exif[0x0112] = 6
    return page.rotate(90, expand=True), "JPEG", {"exif": exif, "dpi": (200, 200)}


def ink_on_nothing(page, color):
    layer = Image.new("RGBA", page.size, color)
    layer.putalpha(ImageOps.invert(page))
    return layer, "PNG", {}


# Each with the width in points that it is displayed at.
KINDS = {
    "exif": (turned_by_exif, 273.6),
    "transparent": (lambda page: ink_on_nothing(page, "black"), 760),
    "white on transparent": (lambda page: ink_on_nothing(page, "white"), 760),
    "16-bit": (lambda page: (Image.fromarray(np.asarray(page, np.uint16) * 200 + 900), "TIFF", {}), 760),
    "cmyk": (lambda page: (page.convert("CMYK"), "JPEG", {"dpi": (200, 200)}), 273.6),
    "fax": (
        lambda page: (
            page.resize((1520, page.height)).convert("1", dither=Image.Dither.NONE),
            "TIFF",
            {"dpi": (400, 200), "compression": "group4"},
        ),
        273.6,
    ),
    "photograph": (lambda _: (lettered(*LINES, size=128, width=3040), "JPEG", {"dpi": (72, 72)}), 3040),
    "screenshot": (lambda _: (lettered(*LINES, size=16, width=380), "PNG", {}), 380),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_is_read_as_displayed_whatever_its_name(tmp_path, kind):
    make, points = KINDS[kind]
    image, file_format, details = make(lettered(*LINES))
    image.save(tmp_path / "a.pdf", file_format, **details)
    document = read(tmp_path / "a.pdf")
    assert (document.file_type, text_of(document)) == (file_format.lower(), TEXT)
    box = document.blocks[0].boxes[0]
    ink = ImageOps.invert(lettered(*LINES)).getbbox()
    assert [edge * 760 / points for edge in box[1:]] == pytest.approx(ink, abs=16)


def test_the_pages_of_a_tiff_are_shared_and_accounted_for(tmp_path):
    first, *rest = lettered(*LINES), lettered(), lettered("Season tickets are valid on the buses.")
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest)
    chunks, report = chunkwright.chunk(tmp_path, tokenizer="chars", jobs=2)
    assert report.ok and report.outcomes[0].account.unaccounted == 0
    assert [page for chunk in chunks for page in chunk.pages] == [1, 3]
    assert "Season tickets" in chunks[-1].text and 0.8 < chunks[0].ocr <= 1


@pytest.mark.parametrize("engine", ["tesseract", "rapidocr"])
def test_each_engine_reads_both_languages_with_no_flag(tmp_path, engine):
    lettered(*LINES).save(tmp_path / "a.png")
    assert text_of(read(tmp_path / "a.png", ocr_engine=engine)) == TEXT
    assert "应当按照规定期限归还" in text_of(read(chinese_notice(tmp_path), ocr_engine=engine))


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    lettered().save(path := tmp_path / "a.png")
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(ReadError, match=r"^too large.*100 million"):
        read(path)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_a_picture_cut_short_is_corrupt(tmp_path, name):
    lettered(*LINES).save(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ReadError, match=r"^corrupt"):
        read(path)
