"""ZIP archives, and through them what holds for all files inside files where there is no store."""

import struct
import tempfile
import zlib
from pathlib import Path

import pytest

import chunkwright
from chunkwright import Document, ReadError
from chunkwright.ingest import unpacking
from tests.files import lettered, write_docx, write_pdf, zipped

QUICK = {"tokenizer": "chars", "jobs": 1}


@pytest.fixture(autouse=True)
def leaves_nothing_behind(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.iterdir())


def chunked(tmp_path, content, **options):
    (tmp_path / "a.zip").write_bytes(content)
    chunks, report = chunkwright.chunk(tmp_path / "a.zip", **QUICK | options)
    problems = {each.path.removeprefix(f"{tmp_path}/"): each.cause for each in report.problems}
    return {chunk.file: chunk.text for chunk in chunks}, problems


def locked(name, text, password):
    """An archive of one member under ZIP's own cipher, which the standard library only reads."""
    keys = [0x12345678, 0x23456789, 0x34567890]

    def mix(byte):
        keys[0] = zlib.crc32(bytes([byte]), keys[0] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF
        keys[1] = ((keys[1] + (keys[0] & 0xFF)) * 134775813 + 1) & 0xFFFFFFFF
        keys[2] = zlib.crc32(bytes([keys[1] >> 24]), keys[2] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    for byte in password:
        mix(byte)
    body, checksum = bytearray(), zlib.crc32(text)
    for byte in bytes(11) + bytes([checksum >> 24]) + text:
        body.append(byte ^ ((keys[2] | 2) * ((keys[2] | 2) ^ 1) >> 8) & 0xFF)
        mix(byte)
    facts = struct.pack("<5H3L2H", 20, 1, 0, 0, 33, checksum, len(body), len(text), len(name), 0)
    member, entry = b"PK\3\4" + facts + name + body, b"PK\1\2\x14\0" + facts + bytes(14) + name
    return member + entry + b"PK\5\6" + struct.pack("<4H2LH", 0, 0, 1, 1, len(entry), len(member), 0)


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_member_is_a_document_and_a_bad_one_costs_only_itself(tmp_path, jobs):
    members = [
        ("word/report.docx", write_docx(tmp_path / "r.docx", "Apples.").read_bytes()),
        ("more.zip", zipped({"deep.txt": "Bananas."})),
        ("scan", write_pdf(tmp_path / "s.pdf", "Cherries.").read_bytes()),
        ("broken.pdf", "nothing like it"),
        ("setup.exe", b"MZ\0\0"),
        *[("twin.txt", "First."), ("twin.txt", "Second."), ("twin (2).txt", "Third.")],
        *[(name, "x") for name in ("__MACOSX/a.txt", ".DS_Store", "a/Thumbs.db", "~$report.docx", "a/")],
    ]
    texts, problems = chunked(tmp_path, zipped(members), jobs=jobs)
    assert texts == {
        "a.zip/word/report.docx": "Apples.",
        "a.zip/more.zip/deep.txt": "Bananas.",
        "a.zip/scan": "Cherries.",
        "a.zip/twin.txt": "First.",
        "a.zip/twin (3).txt": "Second.",
        "a.zip/twin (2).txt": "Third.",
    }
    causes = {path: cause.partition(":")[0] for path, cause in problems.items()}
    assert causes == {"a.zip/broken.pdf": "corrupt"}


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *[(name, "gbk") for name in ("通知.txt", "附件1/合同.txt", "甲.txt", "財務報告.txt", "乗.txt")],
        *[("通知.txt", "utf-8"), ("Отчет.txt", "utf-8"), ("é.txt", "utf-8")],
        *[("会議資料.txt", "cp932"), ("보고서.txt", "cp949"), ("Übersicht März.txt", "cp850")],
    ],
)
def test_a_name_in_no_stated_encoding(tmp_path, name, codec):
    stand_in = "Q" * len(name.encode(codec))
    content = zipped({stand_in: "Text."}).replace(stand_in.encode(), name.encode(codec))
    assert chunked(tmp_path, content) == ({f"a.zip/{name}": "Text."}, {})


def test_a_damaged_member_is_reported(tmp_path):
    content = zipped({"a.txt": "Apples are red.", "b.txt": "Bananas."})
    texts, problems = chunked(tmp_path, content[:37] + b"\xff\xff" + content[39:])
    assert list(texts) == ["a.zip/b.txt"] and problems["a.zip/a.txt"].startswith("corrupt")


def test_the_password_is_tried_on_members_and_on_the_files_themselves(tmp_path):
    pdf = write_pdf(tmp_path / "p.pdf", "Bananas.", password="plum").read_bytes()
    content = zipped({"in.zip": locked(b"a.txt", b"Apples.", b"plum"), "b.pdf": pdf})
    for password, advice in ((None, "give its password"), ("pear", "the password is wrong")):
        texts, problems = chunked(tmp_path, content, password=password)
        assert not texts and [advice in cause for cause in problems.values()] == [True, True]
    texts, _ = chunked(tmp_path, content, password="plum")
    assert texts == {"a.zip/in.zip/a.txt": "Apples.", "a.zip/b.pdf": "Bananas."}


def test_no_name_chooses_a_place(tmp_path):
    lettered("Figs").save(picture := tmp_path / "figs.png")
    names = ["../../up.txt", f"{tmp_path}/root.txt", "C:\\Users\\drive.txt", "a/b.txt", "a_b.txt", "A_B.txt"]
    members = {name: name for name in names} | {
        "../../figs.png": picture.read_bytes(),
        "x" * 900 + ".txt": "Long.",
    }
    (tmp_path / "a.zip").write_bytes(zipped(members))
    before, work = set(tmp_path.rglob("*")), tmp_path / "one" / "two"
    report = chunkwright.convert(
        tmp_path / "a.zip", out=work / "out", images=work / "images", ocr="off", jobs=1
    )
    made = {path for path in set(tmp_path.rglob("*")) - before if path.is_file()}
    assert all(path.is_relative_to(work) for path in made)
    assert [Path(each.output).parent for each in report.outcomes[1:] if each.output] == [
        work / "out/a.inner"
    ] * 8
    assert len([path for path in made if path.suffix == ".md"]) == 9
    assert report.outcomes[1].path == f"{tmp_path}/a.zip/up.txt"


def test_the_limit_on_depth(tmp_path):
    content = zipped({"a.txt": "Level 7."})
    for level in range(6, 0, -1):
        content = zipped({"a.txt": f"Level {level}.", "a.zip": content})
    texts, problems = chunked(tmp_path, content)
    assert list(texts.values()) == [f"Level {level}." for level in range(1, 6)]
    assert problems == {"/".join(["a.zip"] * 6): "too large: the files in it lie over 5 deep; unpack it"}


def test_the_limit_on_count_is_for_the_whole_nest(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_FILES", 6)
    three = zipped(dict.fromkeys(("a.txt", "b.txt", "c.txt"), "Text."))
    texts, problems = chunked(tmp_path, zipped({"1.zip": three, "2.zip": three}))
    assert len(texts) == 3 and "3 files pass the limit" in problems.pop("a.zip/2.zip") and not problems


def test_the_limit_on_size_is_for_the_whole_nest(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "SPARE_BYTES", 100_000)
    monkeypatch.setattr(unpacking, "MAX_GROWTH", 0)
    large = zipped({"large.txt": "Words." + " " * 60_000, "small.txt": "Small."})
    texts, problems = chunked(tmp_path, zipped({"1.zip": large, "2.zip": large}))
    assert len(texts) == 3 and problems.pop("a.zip/2.zip/large.txt").startswith("too large") and not problems


def test_size_is_counted_as_it_is_read_whatever_is_stated(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "SPARE_BYTES", 100_000)
    (outer := tmp_path / "a.zip").touch()
    given = []

    def endless():
        while True:
            given.append(None)
            yield bytes(40_960)

    with unpacking.scratch() as new_nest:
        document = Document("zip", "", (), inner=(chunkwright.InnerFile("a.txt", endless),))
        [file] = unpacking.unpacked(document, new_nest(outer)).inner
    assert file.cause.startswith("too large") and len(given) == 3


def test_read_gives_the_inner_documents_and_split_their_chunks(tmp_path):
    members = {"a.txt": "Apples.", "b.exe": "MZ", "in.zip": zipped({"c.txt": "Cherries.", "d.pdf": "?"})}
    (path := tmp_path / "a.zip").write_bytes(zipped(members))
    document = chunkwright.read(path)
    assert [bool(file.document) for file in document.inner] == [not file.cause for file in document.inner]
    assert ["d.pdf" in page.cause for page in document.unread] == [True]
    assert document.to_markdown().split() == [
        "#",
        "a.zip/a.txt",
        "Apples.",
        "#",
        "a.zip/in.zip",
        "#",
        "a.zip/in.zip/c.txt",
        "Cherries.",
    ]
    assert Document.from_json(document.to_json()) == document
    assert chunkwright.split(document, tokenizer="chars") == chunkwright.chunk(path, **QUICK)[0]


def test_what_is_no_archive_of_documents_is_refused():
    for name, members, cause in (
        ("a.zip", {".DS_Store": "x"}, "empty"),
        ("a.docx", {"a.txt": "x"}, "unsupported"),
    ):
        with pytest.raises(ReadError, match=cause):
            chunkwright.read(zipped(members), name=name)
