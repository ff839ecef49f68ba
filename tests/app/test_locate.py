import json

import httpx
import pytest
from click.testing import CliRunner

from chunkwright import Library
from chunkwright.app.cli import program
from tests.app.web.serving import served
from tests.files import write_pdf, write_text

LONG = "".join(f"第{n}号水泵每月检查一次，" for n in range(500))
TRUE, FALSE = "the margin fell by 4.5%", "the margin fell by 45%"


@pytest.fixture(scope="module")
def store_file(tmp_path_factory):
    top = tmp_path_factory.mktemp("quotes")
    write_text(top / "docs" / "pumps.txt", LONG)
    write_pdf(top / "docs" / "report.pdf", "In May the margin fell by 4.5% again.")
    with Library(top / "store.db") as library:
        library.ingest(top / "docs", tokenizer="chars", ocr="off", vectors=False)
    return top / "store.db"


def test_the_command_cites_a_quote_or_says_how_it_differs(store_file):
    def run(*arguments, **more):
        return CliRunner().invoke(program, ["locate", "--store", str(store_file), *arguments], **more)

    found, changed = run(TRUE), run(FALSE)
    assert (found.exit_code, found.stdout) == (0, f"report.pdf, p. 1\n{TRUE}\n")
    assert (changed.exit_code, changed.stdout) == (1, "")
    assert "“45%” where the source has “4.5%”" in changed.stderr and TRUE in changed.stderr
    assert json.loads(run(FALSE, "--json").stdout)["difference"]["stored"] == "4.5%"
    assert run(TRUE, "--file", "pumps.txt").exit_code == 1
    assert run("-", input=LONG).exit_code == 0
    assert run(" ").exit_code == 2


def test_the_route_takes_a_long_quote_and_filters(store_file):
    with served(store_file) as url, Library(store_file) as library:

        def post(quote, **filters):
            return httpx.post(f"{url}/api/locate", json={"quote": quote}, params=filters, timeout=60)

        place = post(TRUE).json()["place"]
        assert (place["citation"], place["text"]) == ("report.pdf, p. 1", TRUE)
        assert place["boxes"] == library.locate(TRUE).to_json()["boxes"] != []
        assert len(post(LONG).json()["place"]["chunks"]) > 5
        changed = post(FALSE).json()
        assert (changed["found"], changed["place"], changed["nearest"]["text"]) == (False, None, TRUE)
        assert post(TRUE, type="text").json()["found"] is False
        assert [post(quote).status_code for quote in ("", LONG * 2, 7)] == [422] * 3
