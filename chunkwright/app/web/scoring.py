"""The routes that score search on the saved questions, and tune it on them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Depends, FastAPI, Request
from pydantic import Field

from chunkwright import Evaluation, Question, Tuned, evaluate, read_questions
from chunkwright.app.web.background import Background, Underway
from chunkwright.app.web.dependencies import Served, Service
from chunkwright.app.web.reviewing import get_questions
from chunkwright.app.web.shapes import JsonShape

MISSES_LISTED = 20


class ReadinessJson(JsonShape, name="Readiness"):
    file: str
    count: int = Field(description="Of the saved questions")
    different: int = Field(description="A repeated one counts once for tuning")
    needed: int = Field(description="Different questions, to tune")
    has_vectors: bool = Field(description="Tuning needs them")
    tuned_on: int = Field(description="Questions that the store has learnt from, saved here or not")
    left_out: int = Field(description="Saved questions among those, which an evaluation does not ask")


class ScoresJson(JsonShape, name="Scores"):
    finished: datetime
    asked: int
    modes: dict[str, dict[str, dict[str, float]]] = Field(description="Each metric's mean, low and high")
    missed: int = Field(description="Questions for which hybrid search recalled none of the evidence")
    missed_queries: list[str] = Field(description=f"The first {MISSES_LISTED}")
    warnings: list[str]


class ScoringJson(JsonShape, name="Scoring"):
    running: Underway | None
    problem: str | None = Field(description="Why the last task failed")
    scores: ScoresJson | None = Field(description="Dropped when the tuning changes")
    tuned: dict[str, Any] | None = Field(description="As `chunkwright tune --json` gives it")


@dataclass
class Scoreboard:
    background: Background = field(default_factory=Background)
    scores: ScoresJson | None = None
    tuned: dict[str, Any] | None = None


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.scoreboard = board = Scoreboard()
    try:
        yield
    finally:
        await to_thread.run_sync(board.background.close)


def _scoreboard(request: Request) -> Scoreboard:
    board: Scoreboard = request.app.state.scoreboard
    return board


router = APIRouter(tags=["scoring"], lifespan=_lifespan)
Board = Annotated[Scoreboard, Depends(_scoreboard)]


@router.get("/scoring/questions")
def get_readiness(service: Served) -> ReadinessJson:
    """How many questions are saved, and how many of them the store was tuned on."""
    keys = [question.key for question in _questions(service)]
    # With no document in view, since listing them is what makes a status slow.
    status = service.library.scoped({"$doc_id": {"any": []}}).status()
    return ReadinessJson(
        file=get_questions(service).file,
        count=len(keys),
        different=len(set(keys)),
        needed=Tuned.NEEDED,
        has_vectors=bool(status.settings and status.settings.dimensions),
        tuned_on=len(status.tuned_on),
        left_out=sum(key in status.tuned_on for key in keys),
    )


@router.get("/scoring")
def get_scoring(board: Board) -> ScoringJson:
    """The task under way, and the last results since the server started."""
    running, problem = board.background.running, board.background.problem
    return ScoringJson(running=running, problem=problem, scores=board.scores, tuned=board.tuned)


@router.post("/scoring/evaluation", status_code=202)
def start_evaluation(service: Served, board: Board) -> ScoringJson:
    """Begins `eval` on the saved questions. While another task runs, this gets 409."""

    def work() -> None:
        board.scores, progress = None, board.background.progress
        result = evaluate(service.library, _questions(service), name="The store", progress=progress)
        board.scores = _scores(result)

    board.background.start("evaluate", work)
    return get_scoring(board)


@router.post("/scoring/tuning", status_code=202)
def start_tuning(service: Served, board: Board) -> ScoringJson:
    """Begins `tune` on the saved questions."""

    def work() -> None:
        board.tuned = None
        tuned = service.library.tune(_questions(service), progress=board.background.progress)
        board.tuned, board.scores = tuned.to_json(), None if tuned.kept else board.scores

    board.background.start("tune", work)
    return get_scoring(board)


@router.delete("/scoring/tuning", status_code=202)
def drop_tuning(service: Served, board: Board) -> ScoringJson:
    """Begins `tune --reset`."""

    def work() -> None:
        if service.library.reset_tuning():
            board.tuned = board.scores = None

    board.background.start("reset", work)
    return get_scoring(board)


def _questions(service: Service) -> list[Question]:
    saved = get_questions(service)
    return list(read_questions(saved.file)) if saved.count else []


def _scores(result: Evaluation) -> ScoresJson:
    missed = [answer.question.query for answer in result.main.answers if not answer.scores["recall"]]
    return ScoresJson(
        finished=datetime.now(UTC),
        asked=len(result.questions),
        modes={
            mode: {metric: score._asdict() for metric, score in run.scores.items()}
            for mode, run in result.runs.items()
        },
        missed=len(missed),
        missed_queries=missed[:MISSES_LISTED],
        warnings=list(result.warnings),
    )
