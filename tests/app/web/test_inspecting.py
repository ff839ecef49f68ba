"""The routes that draw on a document's parsed copy."""

from urllib.parse import unquote

import httpx
import pytest

from chunkwright import Library
from chunkwright.app.web.inspecting import MOST_CELLS
from chunkwright.chunking.headings import headings_of, headings_over
from tests.app.web.page_files import FIXTURES
from tests.app.web.serving import served
from tests.files import QUICK

ROWS = MOST_CELLS // 2 + 10


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("inspecting") / "store.db"
    sheet = "港口,船数\n=1+1,0\n" + "".join(f"北港,{row}\n" for row in range(ROWS))
    with Library(path) as library:
        library.add(FIXTURES / "regulation.docx", id="a/rules", overlap=100, **QUICK)
        library.add(sheet.encode(), name='港口"; 2024.csv', id="sheet", **QUICK)
    return path


@pytest.fixture(scope="module")
def api(store):
    with served(store) as url, httpx.Client(base_url=f"{url}/api/documents", timeout=60) as api:
        yield api


def test_a_preview_differs_from_the_store_only_as_asked(api):
    assert api.get("a%2Frules/preview").json() == api.get("a%2Frules/chunks").json()
    small = api.get("a%2Frules/preview?max_tokens=64").json()  # the store's overlap is over half of that
    assert max(chunk["tokens"] for chunk in small) in range(32, 65)
    for query in ("max_tokens=5", "strategy=mine", "tokenizer=chars", "overlap=900"):
        assert api.get(f"a%2Frules/preview?{query}").status_code == 422


def test_a_long_table_is_shown_in_part_and_downloads_whole(api):
    shown = api.get("sheet/tables/1").json()
    assert (shown["row_count"], len(shown["table"]["cells"])) == (ROWS + 2, MOST_CELLS)
    file = api.get("sheet/tables/1/csv")
    assert file.content.startswith('\ufeff"港口","船数"\n"\'=1+1"'.encode())
    assert file.text.count("\n") == ROWS + 2
    assert unquote(file.headers["content-disposition"]).endswith("UTF-8''港口-2024-table-1.csv")
    for path in ("sheet/tables/0", "sheet/tables/2/csv", "sheet/tables/1?revision=old", "gone/outline"):
        assert api.get(path).status_code == 404


def test_chunks_alone_give_the_same_outline(store):
    with Library(store) as library:
        paths = [heading.section for heading in headings_of(library.read("a/rules"))]
        assert paths == [heading.section for heading in headings_over(library.chunks("a/rules"))]
    assert paths[:2] == [("第一章 总则",), ("第一章 总则", "第一条")]
