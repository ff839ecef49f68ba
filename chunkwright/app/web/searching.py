"""The route that searches."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from chunkwright import StoreError
from chunkwright.app.search_options import wanted_fields
from chunkwright.app.terminal import say
from chunkwright.app.web import shapes
from chunkwright.app.web.service import Served

router = APIRouter(tags=["search"])

Several = Annotated[tuple[str, ...], Query()]


@router.get("/search", response_model=shapes.Hits)
def search(
    service: Served,
    q: Annotated[str, Query(max_length=2000, pattern=r"\S")],
    mode: Literal["hybrid", "keyword", "vector"] = "hybrid",
    k: Annotated[int, Query(ge=1, le=100)] = 10,
    file: Several = (),
    type: Several = (),
    kind: Several = (),
    site: Several = (),
    author: Several = (),
    title: Several = (),
    meta: Annotated[tuple[str, ...], Query(description="KEY=VALUE, or KEY:=VALUE for a number")] = (),
    require: Annotated[tuple[str, ...], Query(description="A phrase that every hit holds")] = (),
    since: str | None = None,
    until: str | None = None,
    rerank: bool = False,
    sort: Literal["relevance", "newest", "oldest"] = "relevance",
    recent: float | None = None,
    group: Annotated[int | None, Query(ge=1, le=20)] = None,
    cursor: str | None = None,
    audience: Annotated[tuple[str, ...], Query(description="Changes the order, and hides nothing")] = (),
    log: Annotated[bool, Query(description="False keeps a repeated search out of the query log")] = True,
) -> Any:
    """The passages that best answer `q`. The parameters are the flags of `chunkwright search`."""
    # An absent filter arrives as (), and `file=` as ("",), which passes nothing.
    hits = service.library.search(
        q,
        mode=mode,
        k=k,
        files=file or None,
        types=type or None,
        kinds=kind or None,
        sites=site or None,
        authors=author or None,
        titles=title or None,
        meta=wanted_fields(meta),
        require=require,
        since=since,
        until=until,
        rerank=rerank,
        sort=sort,
        recent=recent,
        group=group,
        cursor=cursor or None,
        audience=audience,
    )
    if service.query_log and log and not cursor:
        try:
            service.query_log.record(q, hits, audience=audience)
        except StoreError as error:  # a full disk must not stop people from searching
            say(str(error))
    return {
        "hits": [hit.to_json() | {"citation": hit.citation} for hit in hits],
        "cursor": hits.cursor,
        "unmet_phrases": hits.unmet_phrases,
        "note": hits.note,
    }
