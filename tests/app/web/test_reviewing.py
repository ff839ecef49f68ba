import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from chunkwright import Library
from tests.app.web.serving import served
from tests.files import QUICK, write_text

CUT = "The ferry left at dawn, as it always did. Its captain had meant to bring the mail across to the"


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("reviewing")
    for number in range(15):
        write_text(top / "docs" / f"{number}.txt", f"Berth {number} is kept for the pilot's launch all year.")
    write_text(top / "docs" / "cut.txt", CUT)
    write_text(top / "docs" / "合同.txt", "违约方应当赔偿守约方的全部损失。")
    with Library(top / "store.db") as library:
        library.ingest(top / "docs", **QUICK)
    return top


@pytest.fixture(scope="module")
def api(top):
    with served(top / "store.db") as url, httpx.Client(base_url=f"{url}/api", timeout=60) as api:
        yield api


def offered(api, **params):
    return [item["chunk"]["id"] for item in api.get("/review", params=params).json()["items"]]


def test_chunks_are_offered_until_they_are_marked(api):
    first, second = api.get("/review", params={"order": "suspicious", "count": 2}).json()["items"]
    assert (first["chunk"]["text"], first["reasons"], first["verdict"]) == (CUT, ["cut"], None)
    assert second["reasons"] == []
    assert offered(api, seed=1) == offered(api, seed=1) != offered(api, seed=2)

    everything = offered(api)
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(lambda id: api.put(f"/marks/{id}", json={"verdict": "good"}), everything[2:]))
    assert api.put(f"/marks/{everything[2]}", json={"verdict": "bad"}).json() == {"good": 14, "bad": 1}
    for order in ("random", "suspicious"):
        assert set(offered(api, order=order, count=2)) == set(everything[:2])
    assert api.delete(f"/marks/{everything[2]}").json() == {"good": 14, "bad": 0}
    assert set(offered(api)) == set(everything[:3])

    assert api.put("/marks/unknown", json={"verdict": "good"}).status_code == 404
    assert api.put(f"/marks/{everything[0]}", json={"verdict": "fine"}).status_code == 422
    assert api.get("/review").json()["tally"] == {"good": 14, "bad": 0}


def test_a_relevant_hit_becomes_a_question_that_eval_finds(api, top):
    query, file = "赔偿损失", top / "store.db-data" / "questions.jsonl"
    hit = api.get("/search", params={"q": query, "mode": "keyword"}).json()["hits"][0]["id"]
    marked = {"query": query, "chunk_id": hit, "relevant": True}
    saved = {"file": str(file), "count": 1, "chunk_ids": [hit]}
    assert api.post("/questions", json=marked).json() == saved
    assert api.get("/questions", params={"query": query}).json() == saved
    assert api.get("/questions", params={"query": "other"}).json() == saved | {"chunk_ids": []}
    command = ["eval", file, "--store", top / "store.db", "--mode", "keyword", "--fail-under", "1"]
    subprocess.run([sys.executable, "-m", "chunkwright", *command], check=True, capture_output=True)

    whole = file.read_text(encoding="utf-8")
    assert json.loads(whole)["query"] == query
    file.write_text(whole + "{", encoding="utf-8")
    refusal = api.post("/questions", json=marked | {"relevant": False})
    assert (refusal.status_code, "questions.jsonl, line 2" in refusal.json()["detail"]) == (422, True)
    file.write_text(whole, encoding="utf-8")
    assert api.post("/questions", json=marked | {"query": " "}).status_code == 422
    assert api.post("/questions", json=marked | {"relevant": False}).json()["count"] == 0
