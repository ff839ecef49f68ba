"""What a person thought of each chunk that they reviewed."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, get_args

from chunkwright.evaluation.lines import at_line, text_field
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.model.paths import PathLike
from chunkwright.review.files import (
    Record,
    RecordLine,
    as_line,
    left_alone,
    locked,
    read_records,
    replace_lines,
)
from chunkwright.search import cite

Verdict = Literal["good", "bad"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Marks:
    """A JSON Lines file with a line for each marked chunk. Threads and processes can share it."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)

    def verdicts(self) -> dict[str, Verdict]:
        """By the chunk's id."""
        return {line.record["chunk_id"]: line.record["verdict"] for line in self._read()}

    def records(self) -> list[Record]:
        """The file's lines, the latest first."""
        return [line.record for line in reversed(self._read())]

    def tally(self) -> dict[Verdict, int]:
        counts = Counter(self.verdicts().values())
        return {verdict: counts[verdict] for verdict in VERDICTS}

    def mark(self, chunk: Chunk, verdict: Verdict) -> None:
        if verdict not in VERDICTS:
            raise UsageError(f"A verdict is good or bad, not {verdict!r}.")
        mark = {
            "chunk_id": chunk.id,
            "verdict": verdict,
            "marked": datetime.now(UTC).isoformat(timespec="seconds"),
            "citation": cite(chunk),
            "source": chunk.source,
            "file": chunk.file,
            "pages": chunk.pages,
            "kind": chunk.kind,
            "text": chunk.text,
        }
        with locked(self.path):
            lines = self._read()
            earlier = [line.record for line in lines if line.record["chunk_id"] == chunk.id]
            own = {key: value for record in earlier for key, value in record.items()}
            replace_lines(self.path, [*_others(lines, chunk.id), as_line(own | mark)])

    def unmark(self, chunk_id: str) -> None:
        with locked(self.path):
            lines = self._read()
            if len(others := _others(lines, chunk_id)) < len(lines):
                replace_lines(self.path, others)

    def _read(self) -> list[RecordLine]:
        with left_alone():
            lines = read_records(self.path)
            for line in lines:
                with at_line(self.path, line.number):
                    text_field(line.record, "chunk_id")
                    if line.record.get("verdict") not in VERDICTS:
                        raise ValueError('"verdict" must be "good" or "bad"')
        return lines


def _others(lines: list[RecordLine], chunk_id: str) -> list[str]:
    return [line.text for line in lines if line.record["chunk_id"] != chunk_id]
