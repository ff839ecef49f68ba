"""Object storage, against a real server."""

import os
import tempfile
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

import pytest
from click.testing import CliRunner

import chunkwright
from chunkwright import Library, UsageError
from chunkwright.app.cli import program
from chunkwright.ingest import limits
from chunkwright.sources.objects import source
from tests.conftest import skipped_without_tools
from tests.files import QUICK, write_pdf, write_text, zipped
from tests.servers.s3 import KEY, SECRET, running_s3

s3fs = pytest.importorskip("s3fs")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with skipped_without_tools(), running_s3(top := tmp_path_factory.mktemp("s3")) as variables:
        yield top, variables


class Bucket:
    """`fetched` lists the keys that were downloaded, and `edit` may change each page of a listing."""

    def __init__(self, top):
        self.folder = top / uuid4().hex
        self.url, self.fetched, self.edit = f"s3://{self.folder.name}", [], lambda page: None

    def put(self, key, text):
        return write_text(self.folder / key, text)

    def sync(self, library, prefix="docs", **options):
        self.fetched.clear()
        report = library.ingest(f"{self.url}/{prefix}", **QUICK | options)
        changed = (each for each in report.outcomes if each.action != "unchanged")
        return {each.path.removeprefix(f"{self.url}/"): each.cause or each.action for each in changed}


@pytest.fixture
def bucket(server, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in server[1].items():
        monkeypatch.setenv(name, value)
    bucket, call = Bucket(server[0]), s3fs.S3FileSystem._call_s3

    async def watched(driver, method, *arguments, **keywords):
        answer = await call(driver, method, *arguments, **keywords)
        if method == "get_object":
            bucket.fetched.append(keywords["Key"])
        if method == "list_objects_v2" and not keywords["Delimiter"]:
            bucket.edit(answer)
        return answer

    monkeypatch.setattr(s3fs.S3FileSystem, "_call_s3", watched)
    bucket.put("docs/a.txt", "Apples are red.")
    bucket.put("docs/子 目录/通知 #1+%.txt", "图书馆周一闭馆。")
    bucket.put("docs2/c.txt", "Cherries are dark.")
    return bucket


NOTICE = "docs/子 目录/通知 #1+%.txt"


def test_only_what_changed_is_fetched(bucket, store_location):
    with Library(store_location) as library:
        assert bucket.sync(library) == {"docs/a.txt": "added", NOTICE: "added"}
        assert {(each.source, each.file) for each in library.documents()} == {
            (f"{bucket.url}/docs", file) for file in ("a.txt", NOTICE[5:])
        }
        assert (bucket.sync(library), bucket.fetched) == ({}, [])
        assert set(bucket.sync(library, meta={"team": "x"}, max_tokens=99).values()) == {"updated"}
        assert bucket.fetched == []

        bucket.put("docs/a.txt", "Apples are tan.")
        (bucket.folder / NOTICE).unlink()
        plan = {"docs/a.txt": "updated", NOTICE: "removed"}
        assert (bucket.sync(library, dry_run=True), bucket.fetched) == (plan, [])
        assert (bucket.sync(library), bucket.fetched) == (plan, ["docs/a.txt"])
        assert [hit.chunk.text for hit in library.search("apples 闭馆")] == ["Apples are tan."]


def test_a_sidecar_or_another_reading_fetches_what_it_needs(bucket, library):
    bucket.sync(library)
    bucket.put("docs/a.txt.meta.json", '{"year": 2024, "owner": null}')
    assert (bucket.sync(library), bucket.fetched) == ({"docs/a.txt": "updated"}, ["docs/a.txt.meta.json"])
    assert bucket.sync(library, "docs/a.txt", encoding="cp1251") == {"docs/a.txt": "updated"}
    assert "docs/a.txt" in bucket.fetched
    assert library.search("apples")[0].chunk.meta == {"year": 2024}


def test_the_files_in_an_object_are_synced_with_it(bucket, library):
    (box := bucket.folder / "docs" / "box.zip").write_bytes(zipped({"a.txt": "Apples.", "b.txt": "Bananas."}))
    assert bucket.sync(library)["docs/box.zip/b.txt"] == "added"
    assert bucket.sync(library) == {} and not bucket.fetched
    library.remove(f"{bucket.url}/docs/box.zip/b.txt")
    assert bucket.sync(library)["docs/box.zip/b.txt"] == "added" and bucket.fetched == ["docs/box.zip"]
    box.unlink()
    assert list(bucket.sync(library).values()) == ["removed"] * 3


def test_a_prefix_ends_at_a_slash_and_an_object_is_one_document(bucket, library):
    for prefix in ("docs2", "docs/", "docs/子 目录", ""):
        bucket.sync(library, prefix)
    assert bucket.sync(library) == {} and len(library.documents()) == 3
    with pytest.raises(UsageError, match="nothing at or under"):
        library.remove(f"{bucket.url}/doc")
    library.remove(f"{bucket.url}/docs")
    assert [each.file for each in library.documents()] == ["c.txt"]


def test_patterns_choose_objects_and_spare_the_others(bucket, library):
    assert bucket.sync(library, include="a.*") == {"docs/a.txt": "added"}
    (bucket.folder / "docs/a.txt").unlink()
    assert bucket.sync(library, exclude="a.*") == {NOTICE: "added"}


def test_a_failed_partial_or_empty_listing_deletes_nothing(bucket, library):
    def fail(page):
        raise PermissionError("Access Denied")

    bucket.sync(library)
    bucket.edit = lambda page: page["Contents"].pop()
    assert bucket.sync(library) == {}
    bucket.edit = lambda page: page["Contents"].clear()
    assert "none was removed" in bucket.sync(library)["docs"]
    bucket.edit = fail
    with pytest.raises(UsageError, match="Access Denied"):
        bucket.sync(library)
    assert len(library.documents()) == 2


def test_odd_keys_stay_out_of_the_file_system(bucket, library, tmp_path, monkeypatch):
    """This server keeps files, so it cannot hold such keys, and they are put in its listing."""
    odd = ["docs/../docs2/c.txt", "docs/../../../x.txt", "docs//y.txt", "docs/a.txt?versionId=z.txt"]
    facts = {"Size": 3, "ETag": '"1"'}
    bucket.edit = lambda page: page["Contents"].extend({"Key": key} | facts for key in [*odd, "docs/in.txt/"])
    (scratch := tmp_path / "one" / "two").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    assert bucket.sync(library).keys() == {"docs/a.txt", NOTICE, *odd}
    assert sorted(each.file for each in library.documents() if each.status == "ok") == ["a.txt", NOTICE[5:]]
    assert not list(tmp_path.rglob("*.txt"))


def test_the_disk_holds_one_batch_and_nothing_too_large(bucket, library, monkeypatch):
    for number in range(9):
        bucket.put(f"docs/{number}.txt", f"Note {number}. " * 5)
    bucket.put("docs/large.txt", "a " * 200)
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 100)
    monkeypatch.setattr(source, "BATCH_BYTES", 100)
    spool, files, peaks = source.spool, [], []

    def counted(*arguments):
        files.append(Path((snapshot := spool(*arguments)).path))
        peaks.append(sum(file.stat().st_size for file in files if file.exists()))
        return snapshot

    monkeypatch.setattr(source, "spool", counted)
    assert "too large" in bucket.sync(library)["docs/large.txt"] and "docs/large.txt" not in bucket.fetched
    assert len(files) == 11 and max(peaks) <= 100 and not any(map(Path.exists, files))


def test_a_watch_follows_objects_and_a_folder_sync_leaves_them(bucket, library, docs):
    write_pdf(bucket.folder / "docs/p.pdf", "A page.")
    reports = library.watch(f"{bucket.url}/docs", docs, interval=0.01, **QUICK)
    assert len(next(reports).outcomes) == 6
    bucket.put("docs/new.txt", "New.")
    assert [each.path for each in next(reports).outcomes if each.action == "added"] == [
        f"{bucket.url}/docs/new.txt"
    ]
    assert library.pages(library.search("page")[0].chunk.doc_id).source == "unkept"


def test_credentials_in_a_url_are_used_and_never_shown(bucket, tmp_path, monkeypatch):
    def run(*arguments):
        result = CliRunner().invoke(program, [*arguments, "--store", str(tmp_path / "store.db")])
        said = f"{result.output} {result.exception}"
        assert KEY not in said and "0815" not in said
        return result.exit_code

    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    ingest, place = ["ingest", "--no-vectors", "--tokenizer", "chars", "--jobs", "1"], bucket.url[5:]
    for secret in (SECRET, quote(SECRET, safe="")):
        assert run(*ingest, f"s3://{KEY}:{secret}@{place}/docs") == run("status") == 0
    for wrong in (f"{KEY}:x0815@{place}", f"{KEY}:{SECRET}", f"{place}/docs?secret={SECRET}", place):
        assert run(*ingest, f"s3://{wrong}") != 0
    assert run(*ingest, f"gs://{KEY}:{SECRET}@{place}") != 0
    with pytest.raises(UsageError, match="s3://") as refusal:
        chunkwright.chunk(f"s3://{KEY}:{SECRET}@{place}", tokenizer="chars")
    assert KEY not in str(refusal.value)
    assert not any(word in file.read_bytes() for file in tmp_path.iterdir() for word in (b"4711:", b"+0815"))
    assert run("remove", f"s3://{KEY}:{SECRET}@{place}/docs") == 0


def test_a_page_is_read_with_its_style_sheet(bucket, library):
    bucket.put("docs/x/a.html", "<link rel=stylesheet href=../a.css><p>Loans run long.<p class=draft>Secret")
    bucket.put("docs/a.css", ".draft { display: none }")
    bucket.sync(library)
    assert not library.search("Secret", mode="keyword")
    assert not bucket.sync(library) and not bucket.fetched
    bucket.put("docs/a.css", "p { margin: 0 }")
    assert bucket.sync(library) == {"docs/x/a.html": "updated"}
    assert library.search("Secret", mode="keyword")
