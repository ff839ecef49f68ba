"""Chunks written for other programs, as JSON Lines or Parquet."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from io import BufferedIOBase, RawIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TextIO, get_args

from chunkwright.model.atomic import replacing
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError, needing_extra
from chunkwright.model.paths import PathLike, os_cause, path_text
from chunkwright.model.printing import json_line

if TYPE_CHECKING:
    from chunkwright.embedding.protocol import LoadedEmbedder

ChunkFormat = Literal["jsonl", "parquet"]
Row = dict[str, Any]
RowWriter = Callable[[list[Row]], object]

ROWS_PER_STEP = 64
_JSONL_OPENING, _PARQUET_OPENING = b'{"id": "', b"PAR1"
_OWN_COLUMN = b"embedding_text"
_BYTES_CHECKED = 2**20  # at the start of JSON Lines, and at the end of Parquet


def write_chunks(write: RowWriter, embedder: "LoadedEmbedder | None", chunks: Sequence[Chunk]) -> str | None:
    """Gives the cause, if the model refused a chunk. That one is written with no vector."""
    cause = None
    for start in range(0, len(chunks), ROWS_PER_STEP):
        rows = [chunk.to_record() for chunk in chunks[start : start + ROWS_PER_STEP]]
        if embedder:
            cause = _add_vectors(embedder, rows) or cause
        write(rows)
    return cause


def _add_vectors(embedder: "LoadedEmbedder", rows: list[Row]) -> str | None:
    from chunkwright.sync.vectors import embed_texts  # without vectors, nothing should wait for NumPy

    vectors, refusals = embed_texts(embedder, {row["id"]: row["embedding_text"] for row in rows})
    for row in rows:
        row["vector"] = vectors[row["id"]].tolist() if row["id"] in vectors else None
    return next(iter(refusals.values()), None)


def row_writer(
    out: PathLike | TextIO, file_format: ChunkFormat | None, inputs: Iterable[str], model: str | None
) -> AbstractContextManager[RowWriter]:
    """`model` is the one that makes the vectors, if there are any."""
    if file_format not in (None, *get_args(ChunkFormat)):
        raise UsageError(f"--format must be jsonl or parquet, not {file_format!r}.")
    if isinstance(out, str | os.PathLike):
        is_parquet = file_format == "parquet" if file_format else Path(out).suffix.lower() == ".parquet"
        return _file_writer(out, is_parquet, inputs, model)
    if isinstance(out, RawIOBase | BufferedIOBase) or not hasattr(out, "writelines"):
        raise UsageError(f"out must be a path or an open text file, not {type(out).__name__}.")
    if file_format == "parquet":
        raise UsageError("--format parquet needs --out FILE.")
    return nullcontext(lambda rows: out.writelines(_lines(rows)))


@contextmanager
def _file_writer(
    out: PathLike, is_parquet: bool, inputs: Iterable[str], model: str | None
) -> Iterator[RowWriter]:
    if is_parquet:
        with needing_extra("parquet"):
            from chunkwright.transfer.parquet import parquet_writer
    try:
        target = Path(os.path.realpath(Path(out).expanduser()))
        _check_replaceable(target, inputs)
        with replacing(target) as file:
            if is_parquet:
                with parquet_writer(file, model) as write:
                    yield write
            else:
                yield lambda rows: file.writelines(line.encode() for line in _lines(rows))
    except OSError as error:
        raise UsageError(f"Cannot write {path_text(out)}: {os_cause(error)}") from error


def _lines(rows: list[Row]) -> Iterator[str]:
    return (f"{json_line(row)}\n" for row in rows)


def _check_replaceable(target: Path, inputs: Iterable[str]) -> None:
    """`--out *.pdf` names a document that is no input, so only an earlier output gives way."""
    if not target.exists():
        return
    for path in inputs:
        with suppress(OSError):
            if target.samefile(path):
                raise UsageError(f"{path_text(target)} is an input, so it is left alone. Give another name.")
    if target.is_file():
        with target.open("rb") as file:
            if _is_earlier_output(file):
                return
    raise UsageError(
        f"{path_text(target)} exists and holds no chunks, so it is left alone. Give another name."
    )


def _is_earlier_output(file: BinaryIO) -> bool:
    first_line = file.readline(_BYTES_CHECKED)
    if first_line.startswith(_PARQUET_OPENING):
        file.seek(max(0, file.seek(0, os.SEEK_END) - _BYTES_CHECKED))
        return _OWN_COLUMN in file.read()
    return not first_line or (first_line.startswith(_JSONL_OPENING) and b'"revision": ' in first_line)
