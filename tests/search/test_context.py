from dataclasses import replace

from chunkwright.search import pack, widen
from chunkwright.store import Written
from tests.store.samples import document, put


def test_a_chunk_widens_to_its_neighbours_or_its_section(store):
    record, _ = document("a.pdf", [])
    sections = [(), ("A",), ("A",), ("A", "1"), ("B",), ("A",)]
    chunks = [document("a.pdf", list("abcdef"), section=section)[1][n] for n, section in enumerate(sections)]
    store.write([Written(record, chunks, {})])
    assert widen(store, chunks[2]) == widen(store, chunks[2], section=True) == chunks[1:4]
    assert widen(store, chunks[0], neighbours=2) == chunks[:3]
    assert widen(store, chunks[0], section=True) == chunks[:1]
    put(store, "a.pdf", list("uvwxyz"), revision="r2")
    assert widen(store, chunks[2]) == chunks[2:3]


def test_packing_numbers_whole_passages_within_the_budget():
    _, chunks = document("a.pdf", ["first", "long " * 20, "third"], pages=(2,))
    context = pack([chunks[0], *chunks], 44, len)
    assert context.text == "[1] a.pdf, p. 2\nfirst\n\n[2] a.pdf, p. 2\nthird"
    assert (context.chunks, context.tokens) == ((chunks[0], chunks[2]), 44)
    assert pack(chunks, 43, len).chunks == (chunks[0],)


def test_widening_reads_only_the_chunks_nearby(store, monkeypatch):
    record, chunks = document("a.pdf", [f"text {n}" for n in range(400)])
    chunks = [replace(chunk, section=("AB"[100 <= chunk.ordinal < 130],)) for chunk in chunks]
    store.write([Written(record, chunks, {})])
    counts, read = [], store.chunks
    monkeypatch.setattr(store, "chunks", lambda *given: counts.append(len(found := read(*given))) or found)
    assert widen(store, chunks[200]) == chunks[199:202] and counts == [3]
    for at in (100, 108, 121, 129):
        assert widen(store, chunks[at], section=True) == chunks[100:130]
    assert max(counts) < 200
    assert widen(store, chunks[399], section=True) == chunks[130:]
    assert widen(store, chunks[5], neighbours=10**30) == chunks
