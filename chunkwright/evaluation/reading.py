"""Questions from a JSON Lines file or a BEIR folder."""

import os
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from chunkwright.evaluation.beir import read_beir
from chunkwright.evaluation.lines import at_line, id_field, json_object, read_lines, text_field
from chunkwright.evaluation.question import Evidence, Question
from chunkwright.model.errors import UsageError
from chunkwright.model.paths import PathLike

MODEL_LABELLED = {"labelled_by": "model"}  # on the line of a question that no person wrote


def read_questions(path: PathLike, *, split: str = "test") -> list[Question]:
    """`split` names the judgements to use where `path` is a BEIR folder."""
    source = Path(path)
    questions = read_beir(source, split) if source.is_dir() else _read_file(source)
    if not questions:
        raise UsageError(f"{source} holds no questions with evidence.")
    return questions


def given_questions(questions: PathLike | Sequence[Question]) -> Sequence[Question]:
    return read_questions(questions) if isinstance(questions, str | os.PathLike) else questions


def _read_file(path: Path) -> list[Question]:
    questions, first_lines = [], dict[str, int]()
    for number, line in read_lines(path):
        with at_line(path, number):
            question = _question(json_object(line))
            if (first := first_lines.setdefault(str(question.id), number)) != number:
                raise ValueError(f"the id {question.id!r} is also on line {first}")
        questions.append(question)
    return questions


def _question(record: dict[str, Any]) -> Question:
    if "_id" in record and "id" not in record:
        raise ValueError('"id" is missing; for a BEIR data set, name its folder')
    _refuse_misspelt(record, ("within",))
    identifier, query = id_field(record, "id"), text_field(record, "query")
    relevant, within = _listed(record.get("relevant")), _listed(record.get("within"))
    if not relevant or not all(isinstance(each, dict) for each in relevant):
        raise ValueError('"relevant" must list evidence, such as [{"file": "a.pdf", "pages": [3]}]')
    if not all(isinstance(name, str) for name in within):
        raise ValueError('"within" must be the name of a file, or a list of names')
    files = None if record.get("within") is None else tuple(filter(None, within))
    by_model = MODEL_LABELLED.items() <= record.items()
    return Question(identifier, query, tuple(map(_evidence, relevant)), files, model_labelled=by_model)


def _evidence(record: dict[str, Any]) -> Evidence:
    file = text_field(record, "file")
    if record.get("text") is not None:
        return Evidence(file, text=text_field(record, "text"))
    if record.get("pages") is None:
        _refuse_misspelt(record, ("text", "pages"))
        return Evidence(file)
    pages = [str(page).strip().removesuffix(".0") for page in _listed(record["pages"])]
    if not pages or not all(page.isdecimal() and int(page) > 0 for page in pages):
        raise ValueError(f'"pages" must list page numbers, counted from 1, not {record["pages"]!r}')
    return Evidence(file, pages=tuple(map(int, pages)))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _refuse_misspelt(record: dict[str, Any], optional: tuple[str, ...]) -> None:
    """Other keys are the user's own, but a near miss would silently change what is measured."""
    for key in record:
        for meant in get_close_matches(key.lower(), optional, cutoff=0.8):
            if meant not in record:
                raise ValueError(f'"{key}" is not a known key; write "{meant}"')
