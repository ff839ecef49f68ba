"""The real command, spoken to by the SDK's client."""

import json
import os
import subprocess
import sys

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from chunkwright import Library, UsageError
from chunkwright.app.mcp.tools import Tools

pytestmark = pytest.mark.xdist_group("mcp")
COMMAND = ["-m", "chunkwright", "mcp", "--store"]


class Caller:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, *, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error == fails, content.text
        return content.text if fails else json.loads(content.text)


@pytest.fixture(scope="module")
def call(store_file):
    before = store_file.read_bytes()
    server = StdioServerParameters(
        command=sys.executable, args=[*COMMAND, str(store_file)], env=dict(os.environ)
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Caller(portal, client)
    assert store_file.read_bytes() == before


def test_every_tool_and_argument_is_described_and_read_only(call):
    tools = call.portal.call(call.client.list_tools).tools
    assert [tool.name for tool in tools] == ["search", "read_around", "locate", "list_documents"]
    for tool in tools:
        assert tool.description and tool.annotations.read_only_hint
        assert all(argument["description"] for argument in tool.input_schema["properties"].values())


def test_search_cites_filters_and_pages(call, library):
    arguments = {"k": 2, "meta": {"open": True}, "files": ["guide.md"], "since": "2001-01-01"}
    first = call("search", query="valve", **arguments)
    second = call("search", query="valve", cursor=first["next_cursor"], **arguments)
    assert [(hit["id"], hit["citation"], hit["text"]) for hit in first["hits"]] == [
        (hit.chunk.id, hit.citation, hit.chunk.text) for hit in library.search("valve", **arguments)
    ]
    assert len({hit["id"] for hit in first["hits"] + second["hits"]}) == 4
    assert [each["file"] for each in call("list_documents", where={"doc_id": 7})["documents"]] == ["guide.md"]
    assert call("search", query="水泵")["hits"][0]["text"] == "水泵每月检查一次。"
    for narrowing in (
        {"types": ["pdf"]},
        {"where": {"doc_id": {"gt": 7}}},
        {"kinds": ["table"]},
        {"until": "2001-01-01"},
        {"meta": {"open": 2}},
    ):
        assert "Nothing was found" in call("search", query="valve", **narrowing)["note"]


def test_reading_around_keeps_to_the_budget_and_says_where_to_go_on(call, library):
    (hit,) = library.search('"valve 4"', mode="keyword")
    section = library.widen(hit, section=True)
    ids = [chunk.id for chunk in section]
    at = ids.index(hit.chunk.id)

    def read(**arguments):
        answer = call("read_around", id=hit.chunk.id, **arguments)
        return [passage["id"] for passage in answer.pop("passages")], answer

    assert read() == (ids[at - 1 : at + 2], {})
    assert read(section=True) == (ids, {})
    three = sum(chunk.tokens for chunk in section[at - 1 : at + 2])
    cuts = {"earlier_id": ids[at - 2], "later_id": ids[at + 2]}
    assert read(section=True, max_tokens=three) == (ids[at - 1 : at + 2], cuts)
    assert read(section=True, max_tokens=three - 1)[0] == ids[at : at + 2]
    assert f"needs a max_tokens of {hit.chunk.tokens}" in call(
        "read_around", id=ids[at], max_tokens=1, fails=True
    )


def test_a_quote_is_cited_or_corrected(call):
    found = call("locate", quote="turn valve 3 slowly")
    assert (found["found"], found["text"]) == (True, "turn valve 3 slowly")
    assert found["citation"].startswith("guide.md, Valves")
    changed = call("locate", quote="水泵每周检查一次。")
    assert (changed["found"], changed["nearest"]["text"]) == (False, "水泵每月检查一次")
    assert "“周” where the source has “月”" in changed["note"]
    assert not call("locate", quote="turn valve 3 slowly", types=["pdf"])["found"]


def test_documents_are_paged_with_their_problems(call):
    first = call("list_documents", limit=3)
    last = call("list_documents", limit=3, offset=first["next_offset"])
    assert (first["total"], "next_offset" in last) == (4, False)
    listed = {each["file"]: each.get("problem", "") for each in first["documents"] + last["documents"]}
    assert list(listed) == ["broken.pdf", "guide.md", "half.pdf", "report.pdf"]
    assert listed["half.pdf"].startswith("partial: page 2 unread")
    assert [each["file"] for each in call("list_documents", contains="GUI")["documents"]] == ["guide.md"]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("search", {"query": " "}, "query is empty"),
        ("search", {"query": "valve", "file": "a.pdf"}, "no argument 'file'. It takes: query, k"),
        ("search", {"query": "valve", "since": "May"}, "not a date such as"),
        ("search", {"query": "valve", "k": 21}, "less than or equal to 20"),
        ("search", {"query": "valve", "cursor": "nonsense"}, "cursor"),
        ("read_around", {"id": "nonsense"}, "Search again"),
    ],
)
def test_a_wrong_call_says_what_to_change(call, tool, arguments, message):
    assert message in call(tool, fails=True, **arguments)


def test_a_missing_store_stops_it_with_nothing_on_standard_output(tmp_path):
    result = subprocess.run([sys.executable, *COMMAND, tmp_path / "none.db"], capture_output=True, input=b"")
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (2, b"", [])
    assert b"none.db" in result.stderr


def test_empty_filters_quotes_and_required_phrases(call):
    for name in ("files", "types", "kinds", "sites", "authors", "titles"):
        answer = call("search", query="valve", **{name: []})
        assert (answer["hits"], "An empty list" in answer["note"]) == ([], True)
        assert call("search", query="valve", **{name: None})["hits"]
    assert call("search", query='"slowly valve"')["hits"]
    assert '"slowly valve"' in call("search", query='"slowly valve"', mode="keyword")["note"]
    assert len(call("search", query="valve", require=["valve 4"])["hits"]) == 1
    for tool in ("search", "read_around", "list_documents"):
        assert "'source'" in call(tool, fails=True, source="nobody")


def test_a_whole_table_is_read_within_a_budget_that_counts_its_markup(tmp_path):
    (top := tmp_path / "docs").mkdir()
    (top / "fees.csv").write_text("Port,Fee\n" + "".join(f"harbour{n},{n}\n" for n in range(150)))
    with Library(tmp_path / "store.db") as library:
        library.ingest(top, vectors=False)
        tools = Tools(library, ())
        (hit,) = json.loads(tools.search("harbour70", mode="keyword"))["hits"]
        (whole,) = json.loads(tools.read_around(hit["id"], table=True))["passages"]
        assert whole["table_id"] == hit["table_id"]
        assert whole["text"].count("harbour") == 150 > hit["text"].count("harbour")
        (chunk,) = library.widen(library.chunk(hit["id"]), table=True)
        with pytest.raises(UsageError, match="needs a max_tokens"):
            tools.read_around(hit["id"], table=True, max_tokens=chunk.tokens)
