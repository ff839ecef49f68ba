"""Uploads with fields, an id and a password, and those that earlier releases kept."""

from urllib.parse import quote

import httpx
import pytest

from chunkwright import Library
from tests.app.web.serving import served
from tests.files import QUICK, write_pdf, zipped


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    """Its store has two uploads as earlier releases made them."""
    folder = tmp_path_factory.mktemp("uploads").resolve()
    (folder / "data" / "uploads").mkdir(parents=True)
    with Library(folder / "store.db") as library:
        for name in ("old.pdf", "older.pdf"):
            write_pdf(path := folder / "data" / "uploads" / name, f"The page of {name}.")
            library.ingest(path, source="uploads", **QUICK)
    return folder


@pytest.fixture(scope="module")
def api(top):
    with (
        served(top / "store.db", "--data", top / "data") as url,
        httpx.Client(base_url=f"{url}/api", timeout=120) as client,
    ):
        yield client


def upload(api, name, content, replace=False, **form):
    return api.post("/documents", files={"file": (name, content)}, data=form, params={"replace": replace})


def test_an_upload_takes_fields_an_id_a_title_and_a_password(api, top):
    write_pdf(path := top / "locked.pdf", "The code is blue.", password="sesame-77")
    form = {"id": "lease-7", "title": "Lease 7", "meta": '{"tenant": "a", "year": 2024}'}
    assert "encrypted" in upload(api, "a.pdf", path.read_bytes(), **form).json()["detail"]
    assert upload(api, "a.pdf", path.read_bytes(), password="sesame-77", **form).status_code == 201
    [chunk] = api.get("/documents/lease-7/chunks").json()
    assert (chunk["title"], chunk["meta"]) == ("Lease 7", {"tenant": "a", "year": 2024})
    assert not any(b"sesame-77" in each.read_bytes() for each in top.rglob("*") if each.is_file())
    for wrong in ("tenant=a", "[1]", '{"a": {}}'):
        assert upload(api, "a.txt", b"A note.", id="lease-7", meta=wrong).status_code == 422
    assert upload(api, "a.txt", b"A note.", id="lease-7").json()["file"] == "a.txt"


def test_tenants_namesakes_are_other_documents(api):
    def send(tenant, **more):
        return upload(api, "lease.txt", f"Of {tenant}.".encode(), meta=f'{{"tenant": "{tenant}"}}', **more)

    first, second = send("a"), send("b", replace=True)
    assert first.json()["doc_id"] != second.json()["doc_id"] and send("a").status_code == 409


@pytest.mark.parametrize("doc_id", ["a/chunks", "../x#1?y=%2F", "合同 7", ".."])
def test_any_id_can_be_routed(api, doc_id):
    route = "/documents/" + quote(doc_id, safe="").replace(".", "%2E")
    assert upload(api, "a.txt", b"A note.", id=doc_id).status_code == 201
    assert api.get(route).json()["doc_id"] == api.get(f"{route}/chunks").json()[0]["doc_id"] == doc_id
    assert api.patch(route, json={"meta": {"year": 2025}}).json()["doc_id"] == doc_id
    assert [api.delete(route).status_code for _ in range(2)] == [204, 404]


def test_an_earlier_releases_upload_is_drawn_replaced_and_deleted(api, top):
    ids = {each["file"]: each["doc_id"] for each in api.get("/documents?q=old").json()["documents"]}
    assert api.get(f"/documents/{ids['old.pdf']}/pages/1").status_code == 200
    write_pdf(path := top / "new.pdf", "A new page.")
    assert upload(api, "old.pdf", path.read_bytes()).status_code == 409
    assert upload(api, "old.pdf", path.read_bytes(), replace=True).json()["doc_id"] == ids["old.pdf"]
    assert api.get(f"/documents/{ids['old.pdf']}/pages/1").status_code == 200
    assert api.delete(f"/documents/{ids['older.pdf']}").status_code == 204
    assert list((top / "data" / "uploads").iterdir()) == []


def test_an_upload_names_the_inner_files_that_failed_and_is_deleted_with_them(api):
    def files():
        listed = api.get("/documents").json()["documents"]
        return [each["file"] for each in listed if each["file"].startswith("box.zip")]

    stored = upload(api, "box.zip", zipped({"a.txt": "Apples.", "b.exe": "MZ"}), id="box").json()
    assert stored["status"] == "ok" and stored["cause"].startswith("b.exe: unsupported")
    assert files() == ["box.zip", "box.zip/a.txt", "box.zip/b.exe"]
    assert api.delete("/documents/box").status_code == 204 and not files()
