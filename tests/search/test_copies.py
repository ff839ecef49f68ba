"""Equal passages are one hit. The `store` fixture runs each test on each kind of store."""

import json
import random
import shutil

import pytest
from click.testing import CliRunner

from chunkwright import cite, evaluate
from chunkwright.app.adapters.metadata import hit_metadata
from chunkwright.app.cli import program
from chunkwright.app.mcp.tools import Tools
from chunkwright.app.web.shapes import HitJson, chunk_json
from chunkwright.evaluation.question import Evidence, Question
from chunkwright.model.ranking import Boost
from chunkwright.search import pack, search
from chunkwright.store import Filters, Written
from tests.files import write_docx, write_text
from tests.search.test_ordering import MODES, embed, paged
from tests.store.samples import SETTINGS, document, keyed, put

CLAUSE = "The tenant pays the rent on the first day of each month, by transfer to the named account. " * 3


def places(hit):
    return sorted(chunk.file for chunk in (hit.chunk, *hit.copies))


def test_copies_of_a_file_are_one_hit_that_names_the_places_within_the_filter(store):
    for name in "abc":
        put(store, f"{name}.pdf", ["rent due", "rent late"], [[1, 0, 0], [1, 1, 0]], title=name, author=name)
    put(store, "d.pdf", ["rent and other things"], [[1, 2, 0]])
    for options in (
        *({"mode": mode} for mode in MODES),
        {"score_passages": lambda _, texts: [0] * len(texts)},
    ):
        hits = search(store, "rent", embed_query=embed, k=3, **options)
        assert list(map(places, hits)) == [["a.pdf", "b.pdf", "c.pdf"]] * 2 + [["d.pdf"]]
    [hit] = search(store, "due", filters=Filters(files=("b.pdf", "c.pdf")), boosts=(Boost(2, author="c"),))
    assert (hit.chunk.file, [copy["citation"] for copy in hit.to_json()["copies"]]) == ("c.pdf", ["b.pdf"])
    assert list(map(places, paged(store, "rent", 1, group=1))) == [["a.pdf", "b.pdf", "c.pdf"], ["d.pdf"]]
    assert len(paged(store, "due", 2, sort="newest")) == 3


def test_hundreds_of_copies_leave_k_different_hits(store):
    store.configure(SETTINGS)
    vectors = keyed([[1, 0, 0], [1, 0.1, 0]])
    store.write([Written(*document(f"{n}.pdf", ["rent", "rent rent"]), vectors) for n in range(250)])
    put(store, "other.pdf", ["rent and much else"], [[1, 1, 0]])
    for mode in MODES:
        assert [len(places(hit)) for hit in search(store, "rent", embed_query=embed, mode=mode)] == [
            250,
            250,
            1,
        ]
    assert [len(places(hit)) for hit in search(store, "rent", group=1)] == [250, 1]


@pytest.mark.parametrize("seed", range(3))
def test_pages_hold_each_passage_once_with_all_of_its_places(store, monkeypatch, seed):
    monkeypatch.setattr("chunkwright.search.ranker.FUSION_DEPTH", 4)
    draw, expected = random.Random(seed), {}
    for file in range(6):
        numbers = draw.sample(range(25), 10)
        texts = [f"rent {'x ' * n}".strip() for n in numbers]
        put(store, f"{file}.pdf", texts, [[1, n / 9, 0] for n in numbers])
        for text in texts:
            expected.setdefault(text, []).append(f"{file}.pdf")
    for mode in MODES:
        hits = paged(store, "rent", 4 + seed, mode=mode)
        assert sorted((hit.chunk.text, places(hit)) for hit in hits) == sorted(expected.items())


@pytest.mark.parametrize(
    ("text", "one", "other", "are_copies"),
    [
        ("None.", {"title": "Acme"}, {"title": "Bolt"}, False),
        ("None.", {"section": ("Debts",)}, {"section": ("Lawsuits",)}, False),
        ("None.", {"title": "Form 10-K"}, {"title": "Form 10-K", "file_size": 9}, False),
        ("None.", {"title": "a"}, {"title": "a"}, True),  # one is named after its title, the other renamed
        (CLAUSE, {"title": "a"}, {"title": "b", "file_size": 9}, False),
        (CLAUSE, {"title": "Lease"}, {"title": "Lease", "file_size": 9}, True),
    ],
)
def test_the_same_words_are_one_passage_only_in_the_same_setting(
    tmp_path, opened, text, one, other, are_copies
):
    store = opened(str(tmp_path / "store.db"))
    chunks = put(store, "a.pdf", [text], **one)[1] + put(store, "b.pdf", [text], **other)[1]
    assert len(search(store, text)) == (1 if are_copies else 2)
    context = pack(chunks, 1000, len)
    assert context.text.count(text) == 1
    assert context.chunks == tuple(chunks[: 1 if are_copies else 2])
    assert context.text.endswith(text if are_copies else "\nSame text as [1].")


def test_evidence_in_a_collapsed_copy_counts(library, tmp_path):
    folder = tmp_path / "copies"
    write_text(folder / "notes.txt", "Badges are kept at the gate.")
    write_docx(folder / "a.docx", CLAUSE)
    shutil.copy(folder / "a.docx", folder / "b.docx")
    library.ingest(folder, vectors=False, jobs=1)
    assert list(map(places, library.search("rent"))) == [["a.docx", "b.docx"]]
    labels = [Evidence(file, text) for file in ("a.docx", "b.docx") for text in (CLAUSE, "")]
    questions = [
        Question(n, "rent", (each,)) for n, each in enumerate([*labels, Evidence("notes.txt", CLAUSE)])
    ]
    answers = evaluate(library, questions, modes="keyword").main.answers
    assert [set(answer.scores.values()) for answer in answers] == [{1}] * 4 + [{0}]


def test_the_command_the_api_and_mcp_name_the_other_places(library, tmp_path):
    for number in range(8):
        write_text(tmp_path / "copies" / f"{number}.txt", "Badges are kept at the gate.")
    library.ingest(tmp_path / "copies", vectors=False, jobs=1)
    [hit] = library.search("badges")
    cited = list(map(cite, hit.copies))
    shown = CliRunner().invoke(program, ["search", "badges", "--store", str(tmp_path / "store.db")]).output
    assert f"also in {'; '.join(cited[:3])} and 4 more" in shown
    [told] = json.loads(Tools(library, ()).search("badges"))["hits"]
    assert (told["also_in"], told["more_places"]) == (cited[:5], 2)
    assert json.loads(hit_metadata(hit)["copies"]) == cited
    served = HitJson(**chunk_json(hit.chunk) | hit.to_json())
    assert [copy.citation for copy in served.copies] == cited
