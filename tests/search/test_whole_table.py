from chunkwright import Library
from chunkwright.model.markdown import table_markdown


def markdown(rows):
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join((header, "| --- " * len(rows[0]) + "|", *body))


def test_a_part_widens_to_its_whole_table(store_location, tmp_path):
    rows = [["Port", *(f"month {c}" for c in range(30))]]
    rows += ([f"harbour{r}", *(f"{r},{c:03}.25" for c in range(30))] for r in range(12))
    small = markdown([["Tug", "Fee"], ["Petrel", "5"]])
    lead = "Fees rose in every port, for the second year in a row. They were as follows:"
    (top := tmp_path / "docs").mkdir()
    (top / "fees.md").write_text(f"{small}\n\n{lead}\n\n{markdown(rows)}\n\nThe end.")
    with Library(store_location) as library:
        library.ingest(top, vectors=False, max_tokens=200)
        hits = library.search("harbour7", mode="keyword")
        assert len(hits) > 1 and hits[0].chunk.table.column_count < 31
        (whole,) = library.widen(hits[0], table=True)
        assert whole.text == f"They were as follows:\n\n{markdown(rows)}\n\nThe end."
        assert table_markdown(whole.table) == markdown(rows)
        assert (whole.table_id, whole.anchor) == (hits[0].chunk.table_id, hits[0].chunk.anchor)
        assert whole.tokens > 1000
        assert library.widen(hits[1], table=True) == [whole]

        (alone,) = library.search("Petrel", mode="keyword")
        assert library.widen(alone, table=True) == [alone.chunk]
        (prose,) = library.search("rose", mode="keyword")
        assert library.widen(prose, table=True) == library.widen(prose)

        (top / "fees.md").write_text(small)
        library.ingest(top, vectors=False, max_tokens=200)
        assert library.widen(hits[0], table=True) == [hits[0].chunk]
