import httpx
import pytest
from playwright.sync_api import expect

from chunkwright import Library
from tests.app.web.serving import served
from tests.files import QUICK, write_text

pytestmark = pytest.mark.xdist_group("page")

CONFIG = '[[ranking.audiences."学生"]]\nfolder = "students"\nweight = 3'
MARKUP = "<img src=x onerror=alert(1)> leave"


def test_an_audience_reorders_hits_and_has_popular_searches_of_its_own(visit, tmp_path):
    write_text(tmp_path / "docs" / "staff.txt", "Annual leave.")
    write_text(tmp_path / "docs" / "students" / "a.txt", "Ask your tutor for leave.")
    with Library(tmp_path / "store.db") as library:
        library.ingest(tmp_path / "docs", **QUICK)
    flags = ["--config", write_text(tmp_path / "c.toml", CONFIG), "--query-log", tmp_path / "queries.db"]
    with served(tmp_path / "store.db", *flags) as url:
        for query in [MARKUP] * 3 + ["parking"]:
            httpx.get(f"{url}/api/search", params={"q": query})
        for _ in range(2):
            httpx.get(f"{url}/api/search", params={"q": "leave", "audience": "学生"})

        page = visit(f"{url}#search?q=leave")
        expect(page.locator(".hit").first).to_contain_text("staff.txt")
        page.get_by_label("Audience").select_option("学生")
        expect(page.locator(".hit").first).to_contain_text("students/a.txt")
        page.get_by_role("button", name="Side by side").click()  # which must not count again
        expect(page.locator(".hit")).to_have_count(4)

        page.goto(f"{url}#search?audience=学生")
        expect(page.locator(".popular li")).to_have_text(["leave3"])
        page.get_by_label("Audience").select_option("")
        expect(page.locator(".popular li")).to_have_text(["leave4", f"{MARKUP}3"])
        page.get_by_role("link", name="Overview").click()
        expect(page.locator(".unanswered li")).to_have_text(["parking1"])
        assert httpx.get(f"{url}/api/search?q=a&audience=nobody").status_code == 422
