"""The routes that offer chunks for review, and keep what a person says of chunks and hits."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, Field

from chunkwright import Marks, NotFoundError, SavedQuestions, pick_chunks
from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served, Service
from chunkwright.model.table_export import csv_text

router = APIRouter(tags=["review"])

Verdict = Literal["good", "bad"]
COLUMNS = ("verdict", "marked", "source", "file", "citation", "kind", "text", "chunk_id")


class Tally(BaseModel):
    good: int
    bad: int


class ReviewItem(BaseModel):
    chunk: shapes.ChunkJson
    reasons: list[Literal["cut", "tiny", "ragged", "low-confidence", "duplicate", "garbled"]]
    verdict: Verdict | None = None


class Review(BaseModel):
    items: list[ReviewItem]
    tally: Tally


class MarkedChunk(BaseModel):
    mark: dict[str, str] = Field(description="As a row of the CSV file")
    chunk: shapes.ChunkJson | None = Field(description="Null where it is no longer in the store")


class MarkList(BaseModel):
    total: int
    marks: list[MarkedChunk]
    tally: Tally


class Relevance(BaseModel):
    query: str = Field(max_length=2000, pattern=r"\S")
    chunk_id: str
    relevant: bool


class Questions(BaseModel):
    file: str = Field(description="The question file, for `chunkwright eval`")
    count: int = Field(description="Of all the questions in it")
    chunk_ids: list[str] = Field(description="Marked as relevant to this query")


@router.get("/review", response_model=Review)
def review(
    service: Served,
    order: Literal["random", "suspicious"] = "random",
    count: Annotated[int, Query(ge=1, le=200)] = 20,
    seed: int | None = None,
) -> Any:
    """Chunks that have no mark yet."""
    marks = _marks(service)
    picks = pick_chunks(
        service.library, count, suspicious=order == "suspicious", seed=seed, skip=marks.verdicts()
    )
    items = [{"chunk": shapes.chunk_json(chunk), "reasons": reasons} for chunk, reasons in picks]
    return {"items": items, "tally": marks.tally()}


@router.get("/marks", response_model=MarkList)
def list_marks(
    service: Served,
    verdict: Verdict | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=0, le=200)] = 50,
) -> Any:
    """The latest first."""
    found = _marks_as_text(service, verdict)
    page = [{"mark": mark, "chunk": _chunk(service, mark["chunk_id"])} for mark in found[offset:][:limit]]
    return {"total": len(found), "marks": page, "tally": _marks(service).tally()}


@router.get("/marks.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export_marks(service: Served, verdict: Verdict | None = None) -> Response:
    """For a spreadsheet, with an apostrophe before what would run as a formula."""
    text = csv_text([COLUMNS], [list(mark.values()) for mark in _marks_as_text(service, verdict)])
    headers = {"Content-Disposition": 'attachment; filename="marks.csv"'}
    return Response(text.encode("utf-8-sig", "backslashreplace"), media_type="text/csv", headers=headers)


@router.put("/marks/{chunk_id}", response_model=Tally)
def mark_chunk(service: Served, chunk_id: str, verdict: Annotated[Verdict, Body(embed=True)]) -> Any:
    marks = _marks(service)
    marks.mark(service.library.chunk(chunk_id), verdict)
    return marks.tally()


@router.delete("/marks/{chunk_id}", response_model=Tally)
def unmark_chunk(service: Served, chunk_id: str) -> Any:
    """The chunk itself may be gone."""
    marks = _marks(service)
    marks.unmark(chunk_id)
    return marks.tally()


@router.get("/questions")
def get_questions(service: Served, query: str = "") -> Questions:
    saved = _questions(service)
    return Questions(file=str(saved.path), count=saved.count(), chunk_ids=saved.chunk_ids(query))


@router.post("/questions")
def mark_hit(service: Served, hit: Relevance) -> Questions:
    """Adds the chunk to the evidence of the query's question, or takes it out."""
    if hit.relevant:
        _questions(service).add(hit.query, service.library.chunk(hit.chunk_id))
    else:
        _questions(service).remove(hit.query, hit.chunk_id)
    return get_questions(service, hit.query)


def _marks(service: Service) -> Marks:
    return Marks(service.data / "marks.jsonl")


def _marks_as_text(service: Service, verdict: Verdict | None) -> list[dict[str, str]]:
    """The user may have edited the file, so a key can be absent or hold anything."""
    wanted = (record for record in _marks(service).records() if verdict in (None, record["verdict"]))
    return [{name: str(record.get(name, "")) for name in COLUMNS} for record in wanted]


def _chunk(service: Service, chunk_id: str) -> dict[str, Any] | None:
    with suppress(NotFoundError):
        return shapes.chunk_json(service.library.chunk(chunk_id))
    return None


def _questions(service: Service) -> SavedQuestions:
    return SavedQuestions(service.data / "questions.jsonl")
