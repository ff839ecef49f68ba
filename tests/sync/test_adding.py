"""Files that are handed over, as bytes, streams or paths."""

import gzip
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import docx
import pytest
from click.testing import CliRunner

import chunkwright
from chunkwright import Library, ReadError, UsageError
from chunkwright.app.cli import program
from chunkwright.ingest import limits
from chunkwright.store.sqlite import scrubbing
from chunkwright.sync import vectors
from tests.files import QUICK, lettered, stored_texts, write_docx, write_pdf, write_text, zipped

ODD_IDS = ["a/b", "../../up", "..", "x#1?y=%2F", "合同 第七号", "A:1:0", "https://example.net/a", "长" * 133]


class Pipe:
    """It cannot seek, and gives a little at a time."""

    def __init__(self, content):
        self._content = io.BytesIO(content)

    def read(self, size):
        assert size > 0
        return self._content.read(min(size, 100))


@pytest.fixture
def anywhere(store_location, tmp_path):
    with Library(store_location, data=tmp_path / "data") as library:
        yield library


def pdf(tmp_path, text, **details):
    write_pdf(path := tmp_path / "made.pdf", text, **details)
    content = path.read_bytes()
    path.unlink()
    return content


def kept(library):
    return sorted(path.read_bytes() for path in library.data_folder().rglob("*") if path.is_file())


def test_every_way_to_give_a_file_reads_the_same(tmp_path):
    write_docx(path := tmp_path / "lease.docx", "The deposit is refunded.")
    content, expected = path.read_bytes(), chunkwright.read(path)
    zipped = gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(content)))
    for given in (content, bytearray(content), memoryview(content), Pipe(content), zipped, path):
        document = chunkwright.read(given, name="lease.docx")
        assert (document.blocks, document.origin.file) == (expected.blocks, "lease.docx")
        assert document.origin.content_hash == expected.origin.content_hash
    with path.open("rb") as file:
        assert chunkwright.read(file).origin.file == "lease.docx"
        assert not file.closed


@pytest.mark.parametrize(
    ("given", "details", "cause"),
    [
        (b"A note.", {}, "needs a name"),
        (b"A note.", {"name": "../"}, "ordinary name"),
        (b"A note.", {"name": "a\n.txt"}, "ordinary name"),
        (io.StringIO("A note."), {"name": "a.txt"}, "binary"),
        (7, {"name": "a.txt"}, "not int"),
        *((b"A note.", {"name": "a.txt", "id": id}, "An id") for id in ("", 7, "a\0", "长" * 134, "asked:a")),
    ],
)
def test_wrong_usage_leaves_no_store(library, tmp_path, given, details, cause):
    with pytest.raises(UsageError, match=cause):
        library.add(given, **details, **QUICK)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_an_endless_stream_is_refused_at_the_limit(library, monkeypatch):
    class Endless:
        given = 0

        def read(self, size):
            self.given += size
            return b"a" * size

    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 3 << 20)
    for take in (chunkwright.read, library.add):
        with pytest.raises(ReadError, match="too large"):
            take(stream := Endless(), name="a.txt")
        assert stream.given <= 4 << 20
    assert kept(library) == []


def test_an_id_is_replaced_whole_and_a_bad_file_changes_nothing(anywhere, tmp_path):
    first, second = pdf(tmp_path, "The rent is due in May."), pdf(tmp_path, "The rent is due in June.")
    made = anywhere.add(first, name="lease.pdf", id="lease-7", title="Seven", meta={"tenant": "a"}, **QUICK)
    assert (made.doc_id, made.file, made.title, made.status) == ("lease-7", "lease.pdf", "Seven", "ok")
    assert anywhere.search("rent", meta={"tenant": "a"})[0].chunk.doc_id == "lease-7"
    settings = anywhere.settings()
    for doc_id in ("lease-7", "new"):
        with pytest.raises(ReadError, match="corrupt"):
            anywhere.add(b"No PDF.", name="lease.pdf", id=doc_id, max_tokens=99, **QUICK)
    assert (anywhere.status().documents, anywhere.settings(), kept(anywhere)) == ([made], settings, [first])

    again = anywhere.add(Pipe(second), name="renewed.pdf", id="lease-7", **QUICK)
    assert (again.file, again.given_title, again.chunk_meta) == ("renewed.pdf", "", {})
    assert (list(map(len, map(anywhere.search, ("May", "June")))), kept(anywhere)) == ([0, 1], [second])
    assert anywhere.page_picture("lease-7", 1, width=100).startswith(b"\xff\xd8")
    assert anywhere.recut(max_tokens=64, vectors=False, jobs=1).ok
    assert anywhere.pages("lease-7").source == "same"


def test_any_id_is_only_a_label(anywhere, tmp_path):
    for number, doc_id in enumerate(ODD_IDS):
        anywhere.add(f"Note {number}.".encode(), name="../../note.txt", id=doc_id, **QUICK)
    assert [anywhere.chunks(doc_id)[0].text for doc_id in ODD_IDS] == [f"Note {n}." for n in range(8)]
    assert {(each.doc_id, each.file) for each in anywhere.documents()} == {(id, "note.txt") for id in ODD_IDS}
    copies = [path for path in (tmp_path / "data" / "copies").rglob("*") if path.is_file()]
    assert len(copies) == 8 and not any(path.stat().st_mode & 0o077 for path in (*copies, copies[0].parent))


def test_saved_pictures_stay_in_their_folder(library, tmp_path):
    lettered("A sign").save(picture := io.BytesIO(), "PNG")
    document = docx.Document()
    document.add_paragraph("A page.").add_run().add_picture(picture)
    document.save(file := io.BytesIO())
    library.add(file.getvalue(), name="a.docx", id="../out", images=tmp_path / "pictures", ocr="off", **QUICK)
    assert not (tmp_path / "out").exists() and list((tmp_path / "pictures").iterdir())


def test_without_an_id_nothing_is_replaced(library):
    def add(content, tenant):
        return library.add(content, name="lease.txt", meta={"tenant": tenant}, **QUICK).doc_id

    ids = [add(b"One.", "a"), add(b"One.", "b"), add(b"Two.", "a")]
    assert add(b"One.", "a") == ids[0] and len(library.documents()) == len(set(ids)) == 3


def test_a_password_opens_the_file_and_is_not_kept(library, tmp_path):
    content = pdf(tmp_path, "The code is blue.", password="sesame-77")
    with pytest.raises(ReadError, match="encrypted"):
        library.add(content, name="a.pdf", **QUICK)
    assert library.add(content, name="a.pdf", password="sesame-77", **QUICK).chunk_count == 1
    assert not any(b"sesame-77" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_folder_sync_neither_removes_an_added_document_nor_finds_its_copy(library, tmp_path):
    own = write_text(tmp_path / "own.txt", "Handed over.")
    write_text(tmp_path / "other.txt", "In the folder.")
    library.add(own, id="own", source="docs", **QUICK)
    own.unlink()
    for source in ("docs", None):
        assert library.ingest(tmp_path, source=source, **QUICK).ok
    assert sorted(each.file for each in library.documents()) == ["other.txt", "own.txt"]


def test_adding_does_not_list_the_store(anywhere, monkeypatch):
    anywhere.add(b"First.", name="a.txt", **QUICK)
    kind = type(anywhere._store.open())
    records = kind.records
    monkeypatch.delattr(kind, "summaries")
    monkeypatch.setattr(kind, "records", lambda store, doc_ids: records(store, list(doc_ids)))
    assert anywhere.add(b"Second.", name="a.txt", **QUICK).chunk_count == 1


def test_threads_add_at_once(anywhere):
    def add(number):
        anywhere.add(f"Note {number}.".encode(), name="note.txt", id=f"n{number % 3}", **QUICK)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(add, [0, 3, 6, 1, 2, 4, 7, 5, 8]))
    texts = sorted(anywhere.chunks(f"n{number}")[0].text.encode() for number in range(3))
    assert kept(anywhere) == texts and len(anywhere.documents()) == 3


def test_the_copy_goes_with_its_document(anywhere, store_location):
    for doc_id in ("a", "b"):
        anywhere.add(doc_id.encode() * 9, name="note.txt", id=doc_id, **QUICK)
    with Library(store_location) as other:  # which was not told of the data folder
        other.remove("a")
    assert kept(anywhere) == [b"b" * 9]


def test_the_copy_goes_when_a_folder_takes_its_id_back(library, docs):
    library.ingest(docs, **QUICK)
    library.add(b"In its place.", name="a.txt", id=library.documents()[0].doc_id, **QUICK)
    assert library.ingest(docs, **QUICK).ok and kept(library) == []


def test_an_id_removes_only_its_own_document(library, docs, monkeypatch):
    monkeypatch.chdir(docs)
    library.ingest(docs, **QUICK)
    for doc_id in (ids := ["sub", ".", *ODD_IDS]):
        library.add(b"A note.", name="note.txt", id=doc_id, **QUICK)
    with pytest.raises(UsageError, match="Give an id"):
        library.remove("note.txt")
    assert [len(library.remove(doc_id).outcomes) for doc_id in ids] == [1] * len(ids)
    assert (len(library.documents()), kept(library)) == (3, [])


def test_an_import_leaves_another_stores_copy_and_drops_the_one_that_it_replaces(library, tmp_path):
    library.add(content := pdf(tmp_path, "A page."), name="a.pdf", id="a", **QUICK)
    library.export_to(export := tmp_path / "export.jsonl.gz")
    with Library(tmp_path / "other.db") as other:
        other.add(b"A note.", name="a.txt", id="a", **QUICK)
        other.import_from(export, replace=True)
        assert (kept(other), other.pages("a").source) == ([], "unkept")
        with Library(tmp_path / "other.db", data=library.data_folder()) as restored:
            assert restored.pages("a").source == "same"
        other.remove("a")
    assert kept(library) == [content]


def test_the_command_takes_standard_input(library, tmp_path):
    def ingest(content, *flags):
        store = ["--store", str(tmp_path / "store.db"), "--no-vectors", "--tokenizer", "chars"]
        return CliRunner().invoke(program, ["ingest", "-", *flags, *store], input=content)

    done = ingest(b"A note.", "--name", "a.txt", "--id", "a/1", "--meta", "team=x")
    assert (done.exit_code, done.stdout) == (0, "a/1\n")
    assert "corrupt" in (failed := ingest(b"No PDF.", "--name", "a.pdf", "--id", "a/1")).stderr
    assert failed.exit_code == 1 and ingest(b"A note.").exit_code == 2
    assert [(chunk.text, chunk.meta) for chunk in library.chunks("a/1")] == [("A note.", {"team": "x"})]


def test_no_copy_outlives_a_transform(library, tmp_path):
    def redact(chunk):
        held.append(kept(library))
        return replace(chunk, text=chunk.text.replace("4711", "####"))

    held = []
    for doc_id in ("a", "b"):
        library.add(b"The code is 4711.", name="a.txt", id=doc_id, **QUICK)
    library.add(b"The code is 4711.", name="a.txt", id="a", transform=redact, **QUICK)
    assert (len(held[0]), len(kept(library))) == (2, 1)  # not even for a moment is there a third
    library.recut(transform=redact, vectors=False, jobs=1)
    assert not any(b"is 4711" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_no_word_of_a_replaced_or_removed_document_stays_in_the_file(library, tmp_path, monkeypatch):
    def held():
        content = b"".join(file.read_bytes() for file in tmp_path.glob("store.db*") if file.is_file())
        return {word for word in ("jjqxz", "kkqxz", "vvqxz") if word.encode() in content}

    for doc_id, word in (("a", "jjqxz"), ("b", "kkqxz"), ("a", "vvqxz")):
        library.add(f"Some {word} here.".encode(), name="a.txt", id=doc_id, meta={"tenant": doc_id}, **QUICK)
    assert held() == {"kkqxz", "vvqxz"}
    monkeypatch.setattr(scrubbing, "QUICK_CHUNKS", 0)
    library.scoped({"tenant": "b"}).remove(where={"tenant": "b"})
    assert held() == {"vvqxz"}


def test_without_an_id_other_pages_or_another_title_are_another_document(library):
    report = (Path(__file__).parents[2] / "fixtures" / "report.pdf").read_bytes()
    for details in ({"pages": "1"}, {"pages": "2"}, {"pages": "2", "title": "Two"}, {"pages": "1"}):
        library.add(report, name="report.pdf", **details, **QUICK)
    assert len(library.documents()) == 3


def test_a_model_that_fails_changes_nothing_or_leaves_the_nest_whole(library, monkeypatch):
    def fail(*_):
        raise RuntimeError

    library.add(b"Old.", name="a.txt", id="a", **QUICK)
    monkeypatch.setattr(vectors, "embed_texts", fail)
    monkeypatch.setattr(vectors.Vectoriser, "embedder", lambda _: None)
    for content in (b"New.", b"Old."):
        with pytest.raises(RuntimeError):
            library.add(content, name="a.txt", id="a" if content == b"New." else "copy")
    assert stored_texts(library) == [("a.txt", "Old.")] and kept(library) == [b"Old."]
    record = library.add(zipped({"b.txt": "Bee.", "c.txt": "Sea."}), name="a.zip", id="a")
    assert record.status == "partial" and "no vector" in record.cause
    assert stored_texts(library) == [("a.zip/b.txt", "Bee."), ("a.zip/c.txt", "Sea.")]
