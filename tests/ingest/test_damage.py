"""Kinds of damage that the fault benchmark meets too seldom for its smoke test to."""

import random
import zipfile

import pytest

import chunkwright
from benchmarks.small_files import write_small
from chunkwright.ingest import read_document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from tests.ingest.sheets.reading import rewrite

NAME_OFFSET = 46  # within a member's entry in the archive's directory


@pytest.mark.parametrize(
    ("name", "member"), [("a.pptx", b"ppt/slides/slide1.xml"), ("a.xlsx", b"xl/worksheets/sheet1.xml")]
)
@pytest.mark.parametrize(("field", "cause"), [(8, "^encrypted"), (10, "^corrupt")], ids=["flags", "method"])
def test_a_flipped_bit_in_an_archives_directory(tmp_path, name, member, field, cause):
    path = write_small(tmp_path / name, random.Random(0))
    content = bytearray(path.read_bytes())
    content[content.rindex(member) - NAME_OFFSET + field] ^= 1
    path.write_bytes(content)
    with pytest.raises(ReadError, match=cause):
        read_document(path, ReadOptions())


def test_a_presentations_relationship_without_a_target(tmp_path):
    sound, path = write_small(tmp_path / "a.pptx", random.Random(0)), tmp_path / "b.pptx"
    with zipfile.ZipFile(sound) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"Target=", b"Tbrget="))
    with pytest.raises(ReadError, match=r"^corrupt"):
        read_document(path, ReadOptions())


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_damaged_tiff_prints_nothing_from_a_worker(tmp_path, capfd, is_cut_short):
    path = write_small(tmp_path / "a.tif", random.Random(0))
    content = path.read_bytes()
    path.write_bytes(content[:200] if is_cut_short else content[:20] + b"\xff" * 100 + content[120:])
    with pytest.raises(ReadError, match=r"^corrupt"):
        chunkwright.read(path, ocr="off", timeout=60)
    assert not capfd.readouterr().err


@pytest.mark.parametrize("number", [-1, 10**30])
def test_a_row_with_an_impossible_number(tmp_path, number):
    path = write_small(tmp_path / "a.xlsx", random.Random(0))
    rewrite(path, {"xl/worksheets/sheet1.xml": lambda xml: xml.replace('row r="6"', f'row r="{number}"')})
    with pytest.raises(ReadError, match=r"^corrupt: sheet"):
        read_document(path, ReadOptions())
