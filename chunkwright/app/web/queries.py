"""The routes for audiences and the query log."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from fastapi.responses import PlainTextResponse

from chunkwright import NotFoundError, QueryLog
from chunkwright.app.web.dependencies import Served
from chunkwright.app.web.shapes import JsonShape

router = APIRouter(tags=["queries"])


class RankingJson(JsonShape, name="Offered"):
    audiences: list[str]
    query_log: bool


class QueryCountJson(JsonShape, name="Counted"):
    text: str
    searches: int


def _period(
    audience: str | None = None,
    days: Annotated[int, Query(ge=1)] = 30,
    count: Annotated[int, Query(ge=1, le=1000)] = 10,
) -> dict[str, Any]:
    return {"audience": audience, "days": days, "count": count}


def _log(service: Served) -> QueryLog:
    if service.query_log is None:
        raise NotFoundError("This server keeps no query log. Start it with --query-log FILE.")
    return service.query_log


Period = Annotated[dict[str, Any], Depends(_period)]
Log = Annotated[QueryLog, Depends(_log)]


@router.get("/ranking")
def get_ranking(service: Served) -> RankingJson:
    """The names that `audience` takes, and whether searches are counted."""
    return RankingJson(
        audiences=list(service.library.ranking.audiences), query_log=service.query_log is not None
    )


@router.get("/queries/popular", response_model=list[QueryCountJson])
def popular_queries(log: Log, period: Period) -> Any:
    return [line._asdict() for line in log.popular(**period)]


@router.get("/queries/unanswered", response_model=list[QueryCountJson])
def unanswered_queries(log: Log, period: Period) -> Any:
    return [line._asdict() for line in log.unanswered(**period)]


@router.get("/queries/terms", response_class=PlainTextResponse)
def proposed_terms(service: Served, log: Log, period: Period) -> str:
    """A term on each line, as `--dictionary` and IK read them."""
    return "".join(f"{line.text}\n" for line in log.terms(service.library, **period))
