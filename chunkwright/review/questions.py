"""Search hits that a person called relevant, kept as the questions that `eval` reads."""

import os
from itertools import count
from pathlib import Path
from typing import Any

from chunkwright.evaluation.question import Question, names_of
from chunkwright.evaluation.reading import read_questions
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
from chunkwright.review.labels import label_text

_QUESTION_KEYS = {"id", "query", "relevant"}
_EVIDENCE_KEYS = {"file", "text", "chunk_ids"}


class SavedQuestions:
    """A question file, which the user may also edit. Threads and processes can share it."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)

    def count(self) -> int:
        return len(self._lines())

    def chunk_ids(self, query: str) -> list[str]:
        """Of the chunks that were marked as relevant to `query`."""
        return [each for line in self._lines() if _asks(line, query) for each in _marked(line.record)]

    def add(self, query: str, chunk: Chunk) -> None:
        if not query.strip():
            raise UsageError("The query is empty.")
        with locked(self.path):
            saved = self._read()
            asking = [(line, question) for line, question in saved if _asks(line, query)]
            if any(chunk.id in _marked(line.record) for line, _ in asking):
                return
            texts = {line.number: line.text for line, _ in saved}
            line = next((line for line, question in asking if _searches(question, chunk)), None)
            if line is None:
                taken = {str(question.id) for _, question in saved}
                free = next(number for number in count(len(saved) + 1) if str(number) not in taken)
                line = RecordLine(0, "", {"id": free, "query": _plain(query), "relevant": []})
            relevant = _with_label(_evidence(line.record), chunk, label_text(chunk, query))
            texts[line.number] = as_line(line.record | {"relevant": relevant})
            replace_lines(self.path, texts.values())

    def remove(self, query: str, chunk_id: str) -> None:
        """A question goes with its last evidence. If keys of the user's own would go too, a copy is kept."""
        with locked(self.path):
            texts, rescued, changed = [], [], False
            for line, _ in self._read():
                if not (_asks(line, query) and chunk_id in _marked(line.record)):
                    texts.append(line.text)
                    continue
                changed = True
                kept = [each for each in _evidence(line.record) if chunk_id not in _ids(each)]
                if kept:
                    texts.append(as_line(line.record | {"relevant": kept}))
                if _loses_own_keys(line.record, kept):
                    rescued.append(line.text)
            if rescued:
                aside = self.path.with_suffix(".removed.jsonl")
                replace_lines(aside, [*(line.text for line in read_records(aside)), *rescued])
            if changed:
                replace_lines(self.path, texts)

    def _read(self) -> list[tuple[RecordLine, Question]]:
        """Under the lock, since the file is read twice: as `eval` reads it, and as it was written."""
        with left_alone():
            lines = read_records(self.path)
            return list(zip(lines, read_questions(self.path), strict=True)) if lines else []

    def _lines(self) -> list[RecordLine]:
        if not os.path.lexists(self.path):  # looking makes no folder
            return []
        with locked(self.path):
            return [line for line, _ in self._read()]


def _with_label(relevant: list[Record], chunk: Chunk, text: str) -> list[Record]:
    """A passage that is marked again, after a change of chunking, still counts once."""
    for each in relevant:
        if _ids(each) and (each["file"], each.get("text")) == (chunk.file, text):
            each["chunk_ids"] = [*_ids(each), chunk.id]
            return relevant
    return [*relevant, {"file": chunk.file, "text": text, "chunk_ids": [chunk.id]}]


def _loses_own_keys(record: Record, kept: list[Record]) -> bool:
    in_evidence = any(each.keys() - _EVIDENCE_KEYS for each in _evidence(record) if each not in kept)
    return in_evidence or (not kept and bool(record.keys() - _QUESTION_KEYS))


def _searches(question: Question, chunk: Chunk) -> bool:
    return question.within is None or any(name in question.within for name in names_of(chunk.file))


def _asks(line: RecordLine, query: str) -> bool:
    return _plain(line.record["query"]) == _plain(query)


def _plain(query: str) -> str:
    return " ".join(query.split())


def _evidence(record: Record) -> list[Record]:
    relevant = record["relevant"]
    return relevant if isinstance(relevant, list) else [relevant]


def _marked(record: Record) -> list[str]:
    return [chunk_id for each in _evidence(record) for chunk_id in _ids(each)]


def _ids(evidence: Record) -> list[str]:
    ids: Any = evidence.get("chunk_ids")
    return [each for each in ids if isinstance(each, str)] if isinstance(ids, list) else []
