"""Ask about one passage after another, and keep the questions that pass every check."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from chunkwright.evaluation.recall import PASSAGE_BUDGET, covers, letter_runs, passage_runs
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.model.han import latin_length
from chunkwright.model.paths import PathLike
from chunkwright.model.where_syntax import WhereGiven
from chunkwright.review.generation import wording
from chunkwright.review.generation.chat import EXAMPLE_NAME, Chat, Draft, PassageRefused
from chunkwright.review.generation.passages import Quotable, passage_key, passages
from chunkwright.review.generation.saving import QuestionFile
from chunkwright.review.labels import label_text

# Passages dropped in a row before a run gives up: with an empty file, and once there is a question.
FIRST_TRIES, LATER_TRIES = 20, 100
LEAST_EVIDENCE = 28  # letters, or ten Han characters; fewer are a name or a number, and state no fact
LEAST_ROW = 10  # a name and a figure are a fact in a table

DropReason = Literal[
    "refused by the server",
    "unreadable reply",
    "not a question",
    "wrong language",
    "needs its passage",
    "copies its passage",
    "copies the prompt's example",
    "duplicate",
    "evidence too short",
    "evidence not in the passage",
]


@dataclass(frozen=True, slots=True)
class WrittenQuestions:
    """What one run added and dropped. `total` counts the model's questions in the file, earlier ones too."""

    total: int
    added: int
    dropped: dict[DropReason, int]

    def __str__(self) -> str:
        dropped = Counter(self.dropped)
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in dropped.most_common())
        return f"Questions: {self.added:,} added, {dropped.total():,} dropped{reasons and f' ({reasons})'}."


class _Dropped(Exception):
    def __init__(self, reason: DropReason) -> None:
        self.reason = reason


def write_questions(
    library: Quotable,
    path: PathLike,
    *,
    chat: str,
    count: int = 100,
    where: WhereGiven | None = None,
    seed: int = 0,
    progress: Callable[[WrittenQuestions], object] = lambda so_far: None,
) -> WrittenQuestions:
    """Have the model at `chat`, named as URL#MODEL, write questions until the file holds `count`.

    Passages are sent to that server, with the key in CHUNKWRIGHT_CHAT_KEY. A second call resumes. Raises
    `UsageError` where the model yields nothing usable.
    """
    if count < 1:
        raise UsageError(f"The count of questions must be at least 1, not {count}.")
    model, documents = Chat(chat), library.documents(where)
    if not documents:
        raise UsageError("There are no documents to ask about.")
    file = QuestionFile(Path(path).expanduser(), model.model)
    written, misses = WrittenQuestions(file.count, 0, {}), 0
    unasked = (chunk for chunk in passages(library, documents, seed) if passage_key(chunk) not in file.asked)
    while file.count < count and (chunk := next(unasked, None)):
        if reason := _ask(library, model, chunk, file):
            written = replace(written, dropped=written.dropped | {reason: written.dropped.get(reason, 0) + 1})
        else:
            written = replace(written, total=file.count, added=written.added + 1)
        progress(written)
        if (misses := misses + 1 if reason else 0) == (LATER_TRIES if file.count else FIRST_TRIES):
            raise _fruitless(
                f"{model.model} wrote nothing usable for {misses} passages in a row", written, file
            )
    if not file.count:
        if not file.asked:
            raise UsageError("No passage is long enough to ask about.")
        raise _fruitless(f"{model.model} wrote nothing usable for any passage", written, file)
    return written


def _ask(library: Quotable, model: Chat, chunk: Chunk, file: QuestionFile) -> DropReason | None:
    key, draft = passage_key(chunk), None
    try:
        if (draft := model.draft(chunk)) is None:
            raise _Dropped("unreadable reply")
        _check_question(draft.question, chunk, file.queries)
        file.keep(key, draft.question, chunk.file, _evidence(library, draft, chunk))
        return None
    except _Dropped as dropped:
        reason, reply = dropped.reason, draft._asdict() if draft else {}
    except PassageRefused as refusal:
        reason, reply = "refused by the server", {"server": str(refusal)}
    file.note(key, chunk.file, reason, reply)
    return reason


def _check_question(question: str, chunk: Chunk, earlier: list[str]) -> None:
    if not wording.is_question(question):
        raise _Dropped("not a question")
    if not wording.is_in_language_of(question, chunk.text[:PASSAGE_BUDGET], is_prose=chunk.kind == "text"):
        raise _Dropped("wrong language")
    if wording.leans_on_passage(question):
        raise _Dropped("needs its passage")
    if wording.copies(question, chunk.text):
        raise _Dropped("copies its passage")
    if EXAMPLE_NAME.search(question):
        raise _Dropped("copies the prompt's example")
    if wording.repeats(question, earlier):
        raise _Dropped("duplicate")


def _evidence(library: Quotable, draft: Draft, chunk: Chunk) -> str:
    """As the source words it."""
    if latin_length(wording.letters_of(draft.evidence)) < (LEAST_ROW if chunk.table else LEAST_EVIDENCE):
        raise _Dropped("evidence too short")
    if place := library.locate(draft.evidence, where={"$doc_id": chunk.doc_id}):
        # `locate` also finds a heading, or another passage's words, for which this one would get no credit.
        shown = chunk.text[:PASSAGE_BUDGET]
        if covers(letter_runs(shown), passage_runs(place.text)):
            return place.text
        # It words a row without the markup of an HTML table, which recall reads too.
        for row in shown.split("\n") if chunk.table else ():
            if wording.letters_of(place.text) in wording.letters_of(row):
                return label_text(replace(chunk, text=row), draft.question)
    raise _Dropped("evidence not in the passage")


def _fruitless(what: str, written: WrittenQuestions, file: QuestionFile) -> UsageError:
    return UsageError(f"{what}. {written} Its replies are in {file.log}. Try a larger model.")
