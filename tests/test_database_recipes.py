"""The manual's own code, against each real database and with the default model."""

from pathlib import Path

import pytest

from tests.conftest import skipped_without_tools
from tests.examples import examples
from tests.files import write_docx
from tests.servers.postgres import running_postgres

PAGE = Path(__file__).parents[1] / "docs" / "pipelines.md"
LAMP = "The night keeper trims the lamp of the lighthouse on Mondays, and cleans the lens every spring."
FERRY = "渡轮每天中午从东码头出发，成人票价十二元，儿童半价，遇到大风或浓雾时停航。"
DEPOSIT = "The landlord's agent refunds the tenant's deposit within {} days of the end of the lease."

pytestmark = pytest.mark.slow


@pytest.fixture
def follow(tmp_path, monkeypatch):
    def run(heading):
        names = {}
        for opening in ("## Load your own database\n", f"### {heading}\n"):
            exec(next(examples(PAGE.read_text(encoding="utf-8").split(opening)[1])).code, names)
        return names

    monkeypatch.chdir(tmp_path)
    return run


def assert_loads_replaces_and_finds(recipe):
    load, find = recipe["load"], recipe["find"]
    for name, text in {"lamp": LAMP, "ferry": FERRY, "lease": DEPOSIT.format("thirty")}.items():
        load(write_docx(Path(f"{name}.docx"), text))
    assert find("When do I get my money back?", 1) == [DEPOSIT.format("thirty")]
    assert find("坐船要多少钱？", 1) == [FERRY]

    load(write_docx(Path("lease.docx"), DEPOSIT.format("ten")))
    load("lamp.docx")
    first, *others = find("When do I get my money back?", 99)
    assert (first, sorted(others)) == (DEPOSIT.format("ten"), [LAMP, FERRY])


def test_qdrant(follow):
    assert_loads_replaces_and_finds(recipe := follow("Qdrant"))
    recipe["qdrant"].close()


def test_pgvector(follow, monkeypatch):
    with skipped_without_tools(), running_postgres() as port:
        monkeypatch.setenv("PGUSER", "postgres")
        monkeypatch.setenv("PGPORT", str(port))
        assert_loads_replaces_and_finds(recipe := follow("pgvector"))
        recipe["db"].close()


def test_an_index_with_its_own_mapping(follow, monkeypatch, opensearch_url):
    monkeypatch.setenv("OPENSEARCH_URL", opensearch_url)
    assert_loads_replaces_and_finds(recipe := follow("An index with your own mapping"))
    recipe["client"].indices.delete(index="passages")
