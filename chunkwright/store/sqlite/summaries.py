"""The narrow table that a sync lists on every run."""

import json
from itertools import repeat
from sqlite3 import Connection

from chunkwright.model.account import Account
from chunkwright.model.record import Summary
from chunkwright.store.codec import dump_json

COUNT_VECTORS = "(SELECT count(*) FROM chunks JOIN vectors USING (key) WHERE doc_id = documents.doc_id)"
ROWS_A_READ = 200


def write_summary(db: Connection, summary: Summary) -> None:
    doc_id, source, file, path, *plain, account = summary
    counts = [account.read, account.in_chunks, dump_json(account.set_aside)]
    sql = f"INSERT OR REPLACE INTO summaries VALUES (?{', ?' * 12})"
    try:
        db.execute(sql, [doc_id, source, file, path, *plain, *counts])
    except UnicodeEncodeError:  # a name that is not UTF-8, which only the record's JSON can hold
        db.execute(sql, [doc_id, "", "", "", *plain, *counts])


def recount_vectors(db: Connection, doc_id: str) -> None:
    count = f"SELECT {COUNT_VECTORS} FROM documents WHERE doc_id = :id"
    db.execute(f"UPDATE summaries SET vector_count = ({count}) WHERE doc_id = :id", {"id": doc_id})


def read_summaries(db: Connection) -> tuple[list[Summary], list[str]]:
    """The summaries, and the documents whose names this table cannot hold."""
    summaries: list[Summary] = []
    rows = db.execute("SELECT * FROM summaries")
    # By columns, so that the loops run in C, and one parse serves many rows.
    while page := rows.fetchmany(ROWS_A_READ):
        *plain, read, in_chunks, set_aside = zip(*page, strict=True)
        accounts = map(Account, read, in_chunks, json.loads(f"[{','.join(set_aside)}]"))
        summaries += map(tuple.__new__, repeat(Summary), zip(*plain, accounts, strict=True))
    if unnamed := [summary.doc_id for summary in summaries if not summary.path]:
        summaries = [summary for summary in summaries if summary.path]
    return summaries, unnamed
