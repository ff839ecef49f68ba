"""What every store must do. The `store` fixture runs each test on each kind."""

from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
import pytest

from chunkwright.model.blocks import Box, Cell, SetAside, Table, UnreadPage
from chunkwright.model.errors import StoreError
from chunkwright.store import Filters, Written, is_url
from tests.store.samples import SETTINGS, by_keyword, by_vector, document, keyed, put, summaries_match_records


def test_opening_to_read_creates_nothing(store_location, opened):
    for _ in range(2):
        with pytest.raises(StoreError, match="There is no store at"):
            opened(store_location, create=False)


def test_a_new_store_is_empty(store):
    assert store.settings() is None
    assert list(store.records()) == store.sample(5) == store.chunks("absent") == []
    assert store.rank("word", np.ones(3, np.float32), 5, Filters()) == ([], [])
    store.remove("absent")
    assert list(store.records()) == []


def test_everything_written_is_read_back_after_reopening(store, store_location, opened):
    box = Box(3, 72.25, 100.5, 300.0, 180.125)
    table = Table((Cell(0, 0, "项目", column_span=2, page=3), Cell(1, 0, "医疗费")))
    meta = {"court": "甲", "a.b": 1, "rate": 0.5, "final": True, "": ""}
    rich = {"kind": "table", "title": "判决书", "section": ("一", "二"), "pages": (3, 4), "boxes": (box,)}
    rich |= {"images": ("p3/1",), "table": table, "ocr": 0.87, "anchor": "paragraph 2", "meta": meta}
    record, chunks = document("判决/not-utf8-\udcff.pdf", ["| 项目 |\n\x00\u2028😀", "plain"])
    chunks[0] = replace(chunks[0], **rich)
    asides = (SetAside("footer", "第 3 页", box), SetAside("deleted", "", None, "paragraph 1", 3))
    record = replace(record, status="partial", cause="unread", unread=(UnreadPage(2, "scan"),))
    record = replace(record, set_aside=asides, meta=meta, vector_count=2)
    store.configure(SETTINGS)
    store.write([Written(record, chunks, keyed(np.eye(2, 3)))])

    for create in (False, True):
        reader = opened(store_location, create=create)
        assert reader.settings() == SETTINGS
        assert list(reader.records()) == list(reader.records([record.doc_id, "absent"])) == [record]
        assert summaries_match_records(reader)
        assert reader.chunks(record.doc_id) == chunks
        assert [found.chunk for found in reader.rank("项目", None, 5, Filters()).keyword] == chunks[:1]


def test_the_first_vectors_fix_the_model_and_dimensions(store):
    store.configure(replace(SETTINGS, model="first/choice", dimensions=None))
    store.configure(replace(SETTINGS, dimensions=None))
    store.write([Written(*document("a.pdf", ["one"]), keyed([[1, 1, 1]]))])
    assert store.settings() == SETTINGS

    for other in (replace(SETTINGS, model="other/model"), replace(SETTINGS, dimensions=4)):
        with pytest.raises(StoreError, match=r"holds vectors from test/model \(3 dimensions\)"):
            store.configure(other)
    with pytest.raises(StoreError, match="of 4 dimensions"):
        by_vector(store, [1, 0, 0, 0])
    store.configure(replace(SETTINGS, dimensions=None, max_tokens=200))
    assert store.settings() == replace(SETTINGS, max_tokens=200)


def test_a_refused_write_loses_nothing(store):
    record, chunks = put(store, "a.pdf", ["old"], [[1, 0, 0]])
    new_record, new_chunks = document("a.pdf", ["new"], revision="r2")
    for vectors in ([[1, 0]], [[0, 0, 0]], [[np.nan, 1, 0]], [[1, 0, 0], [0, 1, 0]]):
        with pytest.raises(StoreError):
            store.write([Written(new_record, new_chunks, keyed(vectors))])
    for unsound in (new_chunks * 2, document("b.pdf", ["new"])[1]):
        with pytest.raises(StoreError):
            store.write([Written(new_record, unsound, {})])
    assert (list(store.records()), store.chunks(record.doc_id)) == ([record], chunks)


def test_replacing_and_removing_touch_only_that_document(store, store_location, opened):
    reader = opened(store_location, create=False)
    other, _ = put(store, "b.pdf", ["word b"], [[0, 1, 0]])
    steps = [
        ("r1", ["word 1", "word 2"]),
        ("r1", ["word 1", "word 2"]),
        ("r1", ["word 3"]),
        ("r2", ["word 4"]),
    ]
    for revision, texts in steps:
        record, chunks = put(store, "a.pdf", texts, [[1, 0, 0]] * len(texts), revision=revision)
        assert (
            sorted(by_keyword(reader, "word")) == sorted(by_vector(reader, [1, 0, 0])) == [*texts, "word b"]
        )
        assert reader.chunks(record.doc_id) == chunks
    store.remove(record.doc_id)
    assert by_keyword(reader, "word") == by_vector(reader, [1, 0, 0]) == ["word b"]
    assert (list(reader.records()), reader.chunks(record.doc_id)) == ([other], [])

    put(store, "a.pdf", ["back"])
    assert by_keyword(reader, "back") == ["back"]
    put(store, "a.pdf", [])
    assert (by_keyword(reader, "back"), len(list(reader.records()))) == ([], 2)


def test_vectors_follow_their_chunks_and_are_found_by_key(store):
    def counts():
        return [record.vector_count for record in store.records()]

    record, chunks = document("a.pdf", ["word 0", "word 1", "word 2"])
    store.configure(replace(SETTINGS, dimensions=None))
    assert store.known_vectors(["a"]) == {}
    store.write([Written(record, chunks, {1: ("b", np.array([0, 2, 0], np.float32))})])
    assert (store.pending(record.doc_id), counts()) == (chunks[::2], [1])
    assert by_vector(store, [1, 0, 0]) == ["word 1"]

    store.set_vectors(record.doc_id, "another", [0], ["x"], np.eye(1, 3, dtype=np.float32))
    store.set_vectors(record.doc_id, record.revision, [0], ["a"], np.eye(1, 3, dtype=np.float32))
    store.put_records([record])
    assert (store.pending(record.doc_id), counts()) == (chunks[2:], [2])
    assert (by_vector(store, [1, 0, 0]), store.chunks(record.doc_id)) == (["word 0", "word 1"], chunks)
    assert summaries_match_records(store)
    held = {ordinal: (key, list(vector)) for ordinal, (key, vector) in store.vectors(record.doc_id).items()}
    assert held == {0: ("a", [1, 0, 0]), 1: ("b", [0, 1, 0])}
    known = store.known_vectors(["a", "b", "x"])
    assert {key: list(vector) for key, vector in known.items()} == {"a": [1, 0, 0], "b": [0, 1, 0]}


def test_a_record_changes_without_its_chunks(store):
    record, chunks = put(store, "a.pdf", ["last good text"])
    store.put_records([replace(record, meta={"gone": 1})])
    stale = replace(record, status="failed", cause="corrupt", stale=True)
    never_read = replace(document("b.pdf", [], revision="")[0], status="failed", cause="encrypted")
    store.put_records([stale])
    store.put_records([never_read])
    assert {record.file: record for record in store.records()} == {"a.pdf": stale, "b.pdf": never_read}
    assert [(found.chunk, found.stale) for found in store.rank("good", None, 5, Filters()).keyword] == [
        (chunks[0], True)
    ]


def test_a_late_record_is_dropped(store):
    old, _ = put(store, "a.pdf", ["old"])
    new, _ = put(store, "a.pdf", ["new"], revision="r2")
    gone, _ = put(store, "b.pdf", ["gone"])
    store.remove(gone.doc_id, "absent")
    store.put_records([old, gone])
    store.put_records([replace(old, revision="", status="failed")])
    assert list(store.records()) == list(store.records([old.doc_id, gone.doc_id])) == [new]
    assert summaries_match_records(store)


def test_a_batch_leaves_out_what_is_no_longer_current(store):
    put(store, "b.pdf", ["word kept"])
    batch = [
        Written(*document(f"{name}.pdf", [f"word {name}"], revision="r2"), {}, lambda name=name: name in "ad")
        for name in "abcd"
    ]
    assert store.write(batch) == {batch[1].record.doc_id, batch[2].record.doc_id}
    assert sorted(by_keyword(store, "word")) == ["word a", "word d", "word kept"]
    assert sorted(each.file for each in store.summaries()) == ["a.pdf", "b.pdf", "d.pdf"]
    with pytest.raises(StoreError, match="twice"):
        store.write(batch * 2)


def test_a_file_that_changes_just_after_its_check_ends_at_the_newer_revision(store, store_location, opened):
    def check_and_be_overtaken():
        newer.append(pool.submit(put, rival, "a.pdf", ["newer word"], revision="r2"))
        # On a server the rival ends first. In a file it has to wait its turn.
        wait(newer, timeout=60 if is_url(store_location) else 0.2)
        return True

    rival, newer = opened(store_location), []
    with ThreadPoolExecutor() as pool:
        store.write([Written(*document("a.pdf", ["older word"]), {}, check_and_be_overtaken)])
    assert by_keyword(store, "word") == ["newer word"]


def test_long_lists_come_back_whole_and_in_order(store, monkeypatch):
    monkeypatch.setattr("chunkwright.store.sqlite.store.RECORDS_A_PAGE", 2)
    monkeypatch.setattr("chunkwright.store.server.queries.PAGE_SIZE", 2)
    record, chunks = put(store, "long.pdf", [f"part {n}" for n in range(12)])
    for n in range(4):
        store.put_records([document(f"{n}.pdf", [], revision="")[0]])
    assert store.chunks(record.doc_id) == chunks
    assert sorted(record.file for record in store.records()) == [
        "0.pdf",
        "1.pdf",
        "2.pdf",
        "3.pdf",
        "long.pdf",
    ]


def test_keywords_serve_chinese_and_english(store):
    texts = [
        "原告支付医疗费12,345.60元",
        "费用由被告承担，医生已治疗",
        "The company's <del>running</del> costs",
        "Café ＡＢＣ１ unit_price example.org 100，200",
        "10<sup>6</sup> cells",
        "カタカナの文書 한국어",
    ]
    put(store, "x.pdf", texts)
    expected = {
        "医疗费是多少": [0, 1],
        "原": [0],
        "12,345.60": [0],
        "345": [],
        "COMPANIES": [2],
        "run cost": [2],
    }
    expected |= {"cafe": [3], "abc1": [3], "price": [3], "example": [3], "200": [3], "10": [4], "106": []}
    expected |= {"sup del s": [], "カタ": [5], "한국": [5], "absent": []}
    assert {query: [texts.index(text) for text in by_keyword(store, query)] for query in expected} == expected


def test_adjacent_characters_outrank_scattered_ones(store):
    put(store, "x.pdf", ["同意合作", "本案所涉合同已经解除", *[f"其他{n}" for n in range(6)]])
    assert by_keyword(store, "合同") == ["本案所涉合同已经解除", "同意合作"]


def test_name_title_and_section_are_searched(store):
    put(
        store,
        "folder/annual_report.pdf",
        ["body"],
        title="Harbour works",
        section=("第八章 违约责任", "Costs"),
    )
    put(store, "other.pdf", ["unrelated"])
    for query in ("annual", "harbour", "违约", "cost"):
        assert by_keyword(store, query) == ["body"]
    assert by_keyword(store, "folder pdf") == []


def test_a_title_outweighs_a_heading_and_a_heading_the_text(store):
    put(store, "x.pdf", [f"some other matter {n}" for n in range(12)])
    put(store, "a.pdf", ["harbour"], title="one", section=("two",))
    put(store, "b.pdf", ["one"], title="two", section=("harbour",))
    put(store, "c.pdf", ["two"], title="harbour", section=("one",))
    put(store, "harbour.pdf", ["named"], title="Harbour", section=("one",))
    put(store, "harbour.docx", ["named"], section=("one",))
    scores = {found.chunk.file: found.score for found in store.rank("harbour", None, 9, Filters()).keyword}
    assert (
        scores["harbour.pdf"] == scores["harbour.docx"] > scores["c.pdf"] > scores["b.pdf"] > scores["a.pdf"]
    )


def test_function_words_give_way_and_phrases_are_boosted(store):
    texts = ["what is the matter", "rate of interest", "of interest rate", "WHO guidance", "是否", "吗啡"]
    put(store, "x.pdf", texts + [f"other {n}" for n in range(6)])
    assert by_keyword(store, "What is the interest rate?") == [texts[2], texts[1]]
    assert by_keyword(store, "what is the") == texts[:1]
    assert by_keyword(store, "the WHO plan") == texts[3:4]
    assert (by_keyword(store, "吗啡是否合法"), by_keyword(store, "是否")) == (["吗啡"], ["是否"])


def test_scripts_and_widths_find_each_other(store):
    texts = ["醫療費與損失", "头发", "ＩＳＯ９００１", "pm2.5", "⼯⼈"]
    put(store, "x.pdf", texts)
    queries = ["医疗费", "頭髮", "iso9001", "ＰＭ２．５", "工人"]
    assert [by_keyword(store, query) for query in queries] == [[text] for text in texts]


def test_a_dictionary_keeps_its_terms_whole(store):
    texts = ["应退还履約保證金", "投标保证金，按期履约", "force majeure", "majeure force"]
    put(store, "x.pdf", texts)
    assert len(by_keyword(store, "履约保证金")) == 2
    store.configure(replace(SETTINGS, dictionary=("履约保证金", "履约", "Force Majeure")))
    assert by_keyword(store, "履约保证金怎么算") == texts[:1]
    assert by_keyword(store, "force majeure") == texts[2:3]
    assert len(by_keyword(store, "保证金")) == 2


def test_any_query_is_a_search(store):
    put(store, "almanac.pdf", ["tide tables", "wind"])
    noise = [
        '"',
        "*",
        "-",
        "AND",
        "NOT",
        "NEAR(",
        "title:",
        "^",
        "\\",
        "'; --",
        "{{x}}",
        "\x00",
        "😀",
        "/.*/",
        " ",
    ]
    noise += [" ".join(f"w{n}" for n in range(3000)) + "".join(map(chr, range(0x4E00, 0x5E00))), "z" * 40_000]
    for text in noise:
        assert by_keyword(store, text) == []
        assert by_keyword(store, f"tide {text}") == ["tide tables"]
    assert by_keyword(store, "-tide") == by_keyword(store, '"tide') == ["tide tables"]


def test_vectors_rank_by_cosine(store):
    vectors = np.random.default_rng(1).normal(size=(60, 16)) * np.arange(1, 61)[:, None]
    query = np.random.default_rng(2).normal(size=16).astype(np.float32)
    put(store, "a.pdf", [str(n) for n in range(60)], vectors)
    put(store, "b.pdf", ["no vector"])
    cosines = vectors @ query / np.linalg.norm(vectors, axis=1) / np.linalg.norm(query)
    for k in (5, 10_000):
        keyword, nearest = store.rank("vector", query, k, Filters())
        assert [int(found.chunk.text) for found in nearest] == list(np.argsort(-cosines)[:k])
        assert [found.score for found in nearest] == pytest.approx(sorted(cosines)[::-1][:k], abs=1e-4)
        assert [found.has_vector for found in keyword + nearest[:1]] == [False, True]


def test_filters_are_exact_and_apply_before_the_top_k(store):
    long = "长" * 20_000
    put(
        store,
        "near.pdf",
        ["word word"] * 30,
        [[1, 0, 0]] * 30,
        meta={"court": "High Court of A", "year": "2024"},
    )
    meta = {"court": "High Court", "year": 2024, "final": True, 'a."b': long}
    put(store, "cases/far.pdf", ["word and much else"], [[0, 1, 0]], meta=meta)
    passing = [
        {"files": ("far.pdf",)},
        {"files": ("cases/far.pdf", "absent.pdf")},
        {"meta": {"year": 2024.0}},
    ]
    passing += [{"meta": {key: value}} for key, value in meta.items()] + [
        {"files": ("far.pdf",), "meta": meta}
    ]
    failing = [{"files": (name,)} for name in ("ar.pdf", "*.pdf", "%", "cases")]
    failing += [
        {"meta": {"court": "high court"}},
        {"meta": {"final": 1}},
        {"files": ("near.pdf",), "meta": meta},
    ]
    for cases, expected in ((passing, ["word and much else"]), (failing, [])):
        for filters in cases:
            assert (
                by_keyword(store, "word", 1, **filters)
                == by_vector(store, [1, 0, 0], 1, **filters)
                == expected
            )


def test_type_kind_and_date_apply_before_the_top_k(store):
    put(store, "near.pdf", ["word word"] * 3, [[1, 0, 0]] * 3)
    old, new = "2020-01-02T03:04:05+00:00", "2025-01-02T03:04:05+00:00"
    put(store, "a.docx", ["old word too"], [[0, 1, 0]], file_type="docx", modified=old)
    put(store, "b.pdf", ["new word too"], [[0, 1, 0]], kind="table", modified=new)
    for filters, expected in [
        ({"types": ("docx", "html")}, ["old word too"]),
        ({"kinds": ("table",)}, ["new word too"]),
        ({"until": old}, ["old word too"]),
        ({"since": new, "files": ("b.pdf",)}, ["new word too"]),
        ({"since": new, "types": ("docx",)}, []),
    ]:
        assert (
            by_keyword(store, "word", 1, **filters) == by_vector(store, [1, 0, 0], 1, **filters) == expected
        )


def test_site_author_and_title_apply_before_the_top_k(store):
    put(store, "near.pdf", ["word word"] * 3, [[1, 0, 0]] * 3, title="Fees and hours")
    put(store, "https://Lib.example.edu:8443/a", ["word a a"], [[0, 1, 0]], author="Zoë Li", title="Fees")
    put(store, "http://badexample.edu/b", ["word b b"], [[0, 1, 0]], author="教务处", title="通知")
    put(store, "http://10.0.0.1/c", ["word c c"], [[0, 1, 0]])
    for filters, expected in [
        ({"sites": ("example.edu",)}, ["word a a"]),
        ({"sites": ("lib.example.edu", "other.org"), "authors": (" ZOË  li",)}, ["word a a"]),
        ({"titles": ("FEES ",)}, ["word a a"]),
        ({"titles": ("Fees", "通知"), "authors": ("教务处",)}, ["word b b"]),
        ({"sites": ("10.0.0.1",)}, ["word c c"]),
        ({"sites": ("a.lib.example.edu", "0.0.1", "near.pdf")}, []),
        ({"authors": ("Li", "Fees", "")}, []),
    ]:
        assert (
            by_keyword(store, "word", 1, **filters) == by_vector(store, [1, 0, 0], 1, **filters) == expected
        )


def test_a_sample_is_random_and_repeats_with_its_seed(store):
    _, chunks = put(store, "a.pdf", [str(n) for n in range(40)])
    assert store.sample(5, seed=1) == store.sample(5, seed=1) != store.sample(5, seed=2)
    assert len({chunk.id for chunk in store.sample(5)}) == 5
    assert sorted(store.sample(100), key=lambda chunk: chunk.ordinal) == chunks


def test_a_search_sees_one_whole_revision_while_two_writers_race(store, store_location, opened):
    def write(writer, name):
        for n in range(5):
            put(writer, "a.pdf", ["word"] * 4, [[1, 0, 0]] * 4, revision=f"{name}{n}")

    put(store, "a.pdf", ["word"] * 4, [[1, 0, 0]] * 4)
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, opened(store_location), name) for name in "xy"]
        finished = False
        while not finished:
            finished = all(writer.done() for writer in writers)
            keyword, nearest = store.rank("word", np.ones(3, np.float32), 50, Filters())
            assert (len(keyword), len(nearest)) == (4, 4)
            [revision] = {found.chunk.revision for found in keyword + nearest}
    assert [writer.exception() for writer in writers] == [None, None]
    assert [record.revision for record in store.records()] == [revision]


def test_a_parsed_document_lasts_as_long_as_its_revision(store, monkeypatch):
    monkeypatch.setattr("chunkwright.store.codec.PART_BYTES", 50)
    record, chunks = document("a.pdf", ["one"])
    store.configure(SETTINGS)
    store.write([Written(record, chunks, {}, document=bytes(range(256)))])
    store.put_records([replace(record, stamp="later")])
    store.set_vectors(record.doc_id, "r1", [0], ["key"], np.ones((1, 3), np.float32))
    with store.loading(1):
        assert store.document(record.doc_id, "r1") == bytes(range(256))
    assert store.document(record.doc_id, "r2") is store.document("absent", "") is None
    assert len(list(store.records())) == len(store.summaries()) == 1

    store.write([Written(*document("a.pdf", [], "r2"), {}, document=b"short")])
    assert [store.document(record.doc_id, revision) for revision in ("r1", "r2")] == [None, b"short"]
    store.write([Written(*document("a.pdf", ["two"], "r2"), {})])
    assert store.document(record.doc_id, "r2") is None
    store.write([Written(record, chunks, {}, document=b"again")])
    store.remove(record.doc_id)
    assert store.document(record.doc_id, "r1") is store.document(record.doc_id, "") is None


def test_a_write_replaces_only_the_revision_that_it_names(store):
    record, _ = put(store, "a.pdf", ["first"])
    second = Written(*document("a.pdf", ["second"], "r2"), {}, document=b"2", replaces="r1")
    third = Written(*document("a.pdf", ["third"], "r3"), {}, document=b"3", replaces="r1")
    assert [store.write([each]) for each in (second, second, third)] == [set(), set(), {record.doc_id}]
    assert (by_keyword(store, "first second third"), store.document(record.doc_id, "r2")) == (
        ["second"],
        b"2",
    )
    store.remove(record.doc_id)
    assert (store.write([third._replace(replaces="r2")]), store.summaries()) == ({record.doc_id}, [])
