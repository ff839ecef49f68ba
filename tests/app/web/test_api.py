import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import product
from pathlib import Path

import httpx
import numpy as np
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from chunkwright import Library
from chunkwright.model.search_options import SEARCH
from tests.app.web.serving import served
from tests.files import QUICK, lettered, write_pdf, write_text
from tests.servers.embeddings import embedding_server

FIXTURES = Path(__file__).parents[3] / "fixtures"


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("api")
    write_text(top / "docs" / "broken.pdf", "Not a PDF.")
    write_text(top / "docs" / "合同.txt", "违约方应当赔偿损失。<script>alert(1)</script>")
    shutil.copy(FIXTURES / "report.pdf", top / "docs")
    write_pdf(top / "docs" / "moving.pdf", "This page will not stay.")
    lettered("The harbour ferry will not sail.").save(top / "docs" / "scan.png", dpi=(200, 200))
    canvas = Canvas(str(top / "docs" / "turned.pdf"), cropBox=(50, 50, 500, 550))
    canvas.setPageRotation(90)
    canvas.drawString(150, 300, "These words lie on their side.")
    canvas.save()
    with Library(top / "store.db") as library:
        library.ingest(top / "docs", meta={"year": 2024}, **QUICK)
    return top


@pytest.fixture(scope="module")
def api(top):
    with (
        served(top / "store.db", "--max-upload", 0.1) as url,
        httpx.Client(base_url=f"{url}/api", timeout=60) as api,
    ):
        yield api


def document(api, name):
    [found] = api.get("/documents", params={"q": name}).json()["documents"]
    return found


def files_found(api, query):
    return [hit["file"] for hit in api.get("/search", params={"q": query}).json()["hits"]]


def test_a_search_gives_the_librarys_hits_and_pages_through_them(api, top):
    with Library(top / "store.db") as library:
        expected = [
            hit.chunk.to_record() | hit.to_json() | {"citation": hit.citation}
            for hit in library.search("the", k=4, types="pdf")
        ]
    asked = {"q": "the", "k": 2, "type": "pdf", "meta": "year:=2024"}
    first = api.get("/search", params=asked).json()
    second = api.get("/search", params=asked | {"cursor": first["cursor"]}).json()
    assert first["hits"] + second["hits"] == expected
    assert api.get(f"/chunks/{expected[0]['id']}").json()["text"] == expected[0]["text"]
    [hit] = api.get("/search", params={"q": "赔偿"}).json()["hits"]
    assert "<mark>赔偿</mark>" in hit["highlights"][0] and "<script" not in hit["highlights"][0]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/search", 422, "q: Field required"),
        ("/search?q=a&k=0", 422, "k:"),
        ("/search?q=a&since=soon", 422, "not a date"),
        ("/search?q=a&meta=year", 422, "KEY=VALUE"),
        ("/search?q=a&mode=vector", 422, "no vectors"),
        ("/search?q=a&cursor=x", 422, "cursor"),
        ("/documents/unknown", 404, "no document"),
        ("/documents/store.db/pages/1", 404, "no document"),
        ("/chunks/unknown", 404, "no chunk"),
    ],
)
def test_a_bad_request_is_told_why(api, path, status, cause):
    answer = api.get(path)
    assert answer.status_code == status and cause in answer.json()["detail"]


@pytest.mark.parametrize("name", ["turned.pdf", "scan.png"])
def test_a_chunks_box_holds_the_ink_of_its_page_picture(api, name):
    route = f"/documents/{document(api, name)['doc_id']}"
    [[width, height]] = api.get(f"{route}/pages").json()["sizes"]
    [[box]] = [chunk["boxes"] for chunk in api.get(f"{route}/chunks").json()]
    answer = api.get(f"{route}/pages/1", params={"width": 700})
    picture = Image.open(BytesIO(answer.content)).convert("L")
    assert picture.size == pytest.approx((700, 700 * height / width), abs=2)
    rows, columns = np.nonzero(np.asarray(picture) < 128)
    ink = np.array([columns.min(), rows.min(), columns.max(), rows.max()]) * width / 700
    assert ink == pytest.approx(box["bbox"], abs=5)
    assert api.get(f"{route}/pages/1", headers={"If-None-Match": answer.headers["ETag"]}).status_code == 304
    assert api.get(f"{route}/pages/2").status_code == 404


def test_a_changed_or_moved_file_is_not_drawn_and_its_chunks_stay(api, top):
    route, path = f"/documents/{document(api, 'moving')['doc_id']}", top / "docs" / "moving.pdf"
    steps = {
        "same": path.touch,
        "changed": lambda: write_pdf(path, "Never ingested."),
        "missing": path.unlink,
    }
    for state, step in steps.items():
        step()
        assert api.get(f"{route}/pages").json()["source"] == state
        assert api.get(f"{route}/pages/1").status_code == (200 if state == "same" else 409)
        assert api.get(f"{route}/chunks").json()[0]["text"] == "This page will not stay."


def test_an_upload_keeps_the_title_that_it_was_given(api):
    for params in ({"title": "Opening hours"}, {"replace": True}):
        made = api.post("/documents", files={"file": ("hours.txt", b"Closed on Mondays.")}, params=params)
        assert made.json()["title"] == "Opening hours"
    api.delete(f"/documents/{made.json()['doc_id']}")


def test_an_upload_is_searchable_and_a_bad_one_loses_nothing(api, top):
    def upload(name, content, **params):
        return api.post("/documents", files={"file": (name, content)}, params=params)

    def kept():
        return [path.read_text() for path in (top / "store.db-data").glob("copies/*/*")]

    made = upload("../../通知.txt", "图书馆周一闭馆。".encode())
    assert (made.status_code, made.json()["file"]) == (201, "通知.txt")
    assert upload("通知.txt", b"Another.").status_code == 409
    assert "empty" in upload("通知.txt", b"", replace=True).json()["detail"]
    assert "corrupt" in upload("bad.pdf", b"Not a PDF.").json()["detail"]
    assert upload("big.txt", b"a " * 51_000).status_code == 413
    pieces = iter(
        [b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n', b"a " * 99_000]
    )
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert api.post("/documents", content=pieces, headers=headers).status_code == 413
    assert (kept(), files_found(api, "闭")) == (["图书馆周一闭馆。"], ["通知.txt"])
    assert [each["status"] for each in api.get("/documents?source=uploads").json()["documents"]] == ["ok"]

    assert upload("通知.txt", "图书馆周二开放。".encode(), replace=True).status_code == 201
    assert (files_found(api, "闭"), files_found(api, "开放")) == ([], ["通知.txt"])
    assert api.delete(f"/documents/{made.json()['doc_id']}").status_code == 204
    assert (files_found(api, "开放"), kept()) == ([], [])


def test_deleting_a_document_leaves_the_users_file(api, top):
    own = write_text(top / "docs" / "own.txt", "Mine.")
    with Library(top / "store.db") as library:
        library.ingest(own, **QUICK)
    route = f"/documents/{document(api, 'own.txt')['doc_id']}"
    assert [api.delete(route).status_code for _ in range(2)] == [204, 404]
    assert own.exists()


def test_the_overview_and_the_metrics_agree_with_the_store(api):
    status = api.get("/status").json()
    assert sum(each["count"] for each in status["sizes"]) == status["totals"]["chunks"]
    [failed] = api.get("/documents?status=problem").json()["documents"]
    assert failed["cause"].startswith("corrupt")
    detail = api.get(f"/documents/{document(api, 'report')['doc_id']}").json()
    assert "page-number" in {aside["reason"] for aside in detail["set_aside"]}
    files_found(api, "confidential")
    metrics = api.get("/metrics").text
    assert f"chunkwright_chunks {status['totals']['chunks']}.0" in metrics and 'route="search"' in metrics
    assert "confidential" not in metrics
    assert "/api/search" in httpx.get(api.base_url.join("/openapi.json")).json()["paths"]


@pytest.mark.parametrize("store_location", ["sqlite", "opensearch"], indirect=True)
def test_sixteen_clients_search_during_an_ingest(store_location, tmp_path):
    def write_notes(edition):
        for number in range(40):
            write_text(tmp_path / "docs" / f"{number}.txt", f"Notice {number}, edition {edition}.")

    def search_until_done(number):
        with httpx.Client(base_url=url, timeout=120) as client:
            while ingest.poll() is None:
                answer = client.get("/api/search", params={"q": "notice", "file": f"{number}.txt"})
                assert (answer.status_code, len(answer.json().get("hits", ()))) == (200, 1), answer.text
                time.sleep(0.2)  # the ingest needs a core too
            return client.get("/api/search", params={"q": "notice", "k": 1}).json()["hits"][0]["text"]

    write_notes(1)
    with embedding_server() as server, Library(store_location, model=server.model) as library:
        library.ingest(tmp_path / "docs", tokenizer="chars")
        write_notes(2)
        flags = ["--store", store_location, "--model", server.model]
        command = [sys.executable, "-m", "chunkwright", "ingest", tmp_path / "docs", *flags]
        with (
            served(*flags[1:]) as url,
            subprocess.Popen(command) as ingest,
            ThreadPoolExecutor(16) as clients,
        ):
            assert all("edition 2" in text for text in clients.map(search_until_done, range(16)))
    assert ingest.returncode == 0


def test_every_route_refuses_a_parameter_that_it_does_not_take(api):
    paths = api.get(api.base_url.join("/openapi.json")).json()["paths"] | {"/api/session": ["post"]}
    assert len(paths) > 15
    for path, methods in paths.items():
        url = path.removeprefix("/api").format(doc_id="d", chunk_id="c", page=1, number=0)
        for method, part in product(methods, ("params", "data", "json")):
            answer = api.request(method, url, **{part: {"tenant": "a"}})
            assert (answer.status_code, "'tenant'" in answer.json()["detail"]) == (422, True), (path, part)


def test_nothing_that_a_request_says_is_dropped(api):
    before, file = api.get("/documents").json(), ("file", ("new.txt", b"Some words."))
    twice = {
        "content": '{"verdict": "good", "verdict": "bad"}',
        "headers": {"Content-Type": "application/json"},
    }
    for name, answer in (
        ("source", api.get("/search?q=x&source=nobody")),
        ("mode", api.get("/search?q=x&mode=vector&mode=keyword")),
        ("days", api.get("/queries/popular?days=1&days=2")),
        ("meta", api.post("/documents?meta=tenant=a", files=[file])),
        ("replace", api.post("/documents", files=[file], data={"replace": "true"})),
        ("file", api.post("/documents", files=[file, file])),
        ("verdict", api.put("/marks/c", **twice)),
    ):
        assert (answer.status_code, f"'{name}'" in answer.json()["detail"]) == (422, True)
    assert api.get("/documents").json() == before


def test_an_empty_filter_passes_nothing(api):
    assert api.get("/search?q=损失&file=合同.txt&file=other.txt").json()["hits"]
    for name in ("file", "type", "author", "title"):
        assert api.get(f"/search?q=损失&{name}=").json()["hits"] == []
    for name in ("kind", "site", "meta", "since", "until", "require"):
        assert api.get(f"/search?q=损失&{name}=").status_code == 422
    assert api.get("/documents?source=").json()["total"] == 0


def test_quotes_and_required_phrases(api):
    assert files_found(api, '"损失赔偿"') == ["合同.txt"]
    answer = api.get("/search", params={"q": '"损失赔偿"', "mode": "keyword"}).json()
    assert (answer["hits"], answer["unmet_phrases"]) == ([], ["损失赔偿"])
    assert "损失赔偿" in answer["note"]
    assert len(api.get("/search?q=损失&require=赔偿&require=违约").json()["hits"]) == 1
    assert api.get("/search?q=损失&require=赔偿&require=守约").json()["hits"] == []


def test_an_upload_takes_the_options_that_its_document_remembers(api, top):
    def upload(name, content, **options):
        return api.post("/documents", params=options, files={"file": (name, content)})

    def text_of(answer):
        assert answer.status_code == 201, answer.text
        path = f"/documents/{answer.json()['doc_id']}"
        chunks = api.get(f"{path}/chunks").json()
        api.delete(path)
        return " ".join(chunk["text"] for chunk in chunks)

    for encoding in ("cp1251", "cp1253"):
        assert text_of(upload("a.txt", b"\xe4\xe0", encoding=encoding)) == b"\xe4\xe0".decode(encoding)
    lettered("The river ferry sails at noon.").save(picture := BytesIO(), "PNG", dpi=(200, 200))
    scan = picture.getvalue()  # not one that the store has read already
    assert "ferry" in text_of(upload("a.png", scan, ocr="force", ocr_lang="eng", ocr_engine="tesseract"))
    assert "ferry" not in text_of(upload("a.png", scan, ocr="off"))
    unread = upload("a.png", scan, ocr_lang="zzz")
    assert "zzz" in unread.json()["cause"] and not text_of(unread)
    wrong = {
        "ocr": "any",
        "ocr_engine": "any",
        "encoding": "hex",
        "meta": "a=b",
        "password": "x",
    }
    for name, value in wrong.items():
        answer = upload("a.txt", b"A note.", **{name: value})
        assert answer.status_code == 422 and name in answer.text, name
    assert not list(top.rglob("a.txt"))


def test_the_description_keeps_its_names_and_a_search_its_limits(api):
    described = api.get(api.base_url.join("/openapi.json")).json()
    assert {"Chunk", "Hit", "Hits", "Document", "Table", "Counted"} <= described["components"][
        "schemas"
    ].keys()
    taken = {each["name"]: each["schema"] for each in described["paths"]["/api/search"]["get"]["parameters"]}
    assert taken.keys() == {"q", "log", "named", *(each.flag.lstrip("-") for each in SEARCH.values())}
    assert (taken["k"]["default"], taken["k"]["maximum"], taken["mode"]["default"]) == (10, 100, "hybrid")
