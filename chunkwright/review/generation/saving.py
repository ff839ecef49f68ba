"""The question file, and beside it the log of the passages that were asked about, from which a run resumes.

Both are read again before each change and replaced whole, so no kill or edit meanwhile costs a line.
"""

import os
from pathlib import Path

from chunkwright.evaluation.reading import MODEL_LABELLED
from chunkwright.model.errors import UsageError
from chunkwright.review.files import Record, as_line, left_alone, locked, read_records, replace_lines


class QuestionFile:
    def __init__(self, path: Path, model: str) -> None:
        self.path, self.log, self._model = path, Path(f"{path}.asked"), model
        if os.path.lexists(path) and not path.is_file():
            raise UsageError(f"{path} is not a file. Name one to write, such as questions.jsonl.")
        with locked(path):
            with left_alone():
                questions, asked = ([line.record for line in read_records(each)] for each in (path, self.log))
            if questions and not any(map(_is_written, questions)):
                raise _not_ours(path)
            if not all(isinstance(entry.get("passage"), str) and "dropped" in entry for entry in asked):
                raise _not_ours(self.log)
            if not path.exists():  # whoever deleted it wants to begin again
                asked = []
                replace_lines(self.log, [])
                replace_lines(path, [])
        self._take_stock(questions)
        # Another model may do better with what this one dropped. A question that the user deleted stays so.
        self.asked = {each["passage"] for each in asked if not each["dropped"] or each.get("model") == model}
        self.asked |= {str(record.get("id")) for record in questions}

    def keep(self, key: str, question: str, file: str, evidence: str) -> None:
        record = {"id": key, "query": question, "relevant": [{"file": file, "text": evidence}]}
        with locked(self.path):
            self._take_stock(_append(self.path, record | MODEL_LABELLED | {"model": self._model}, "id"))
        self.note(key, file, None, {})

    def note(self, key: str, file: str, dropped: str | None, reply: Record) -> None:
        with locked(self.path):
            _append(
                self.log, {"passage": key, "file": file, "model": self._model, "dropped": dropped} | reply
            )
        self.asked.add(key)

    def _take_stock(self, records: list[Record]) -> None:
        self.count = sum(map(_is_written, records))
        self.queries = [str(record.get("query")) for record in records]


def _append(path: Path, record: Record, unique: str | None = None) -> list[Record]:
    """Gives all that the file then holds. A second run may have added the same `unique` value meanwhile."""
    with left_alone():
        lines = read_records(path)
    records = [line.record for line in lines]
    if unique and any(each.get(unique) == record[unique] for each in records):
        return records
    replace_lines(path, [*(line.text for line in lines), as_line(record)])
    return [*records, record]


def _is_written(record: Record) -> bool:
    return MODEL_LABELLED.items() <= record.items() and "model" in record


def _not_ours(path: Path) -> UsageError:
    return UsageError(
        f"{path} was not written by `chunkwright questions`, so it is left alone. Name a new file."
    )
