"""The route that searches."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from chunkwright import StoreError
from chunkwright.app.fields import parse_fields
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
    hits = service.library.search(
        q,
        mode=mode,
        k=k,
        files=file,
        types=type,
        kinds=kind,
        sites=site,
        authors=author,
        titles=title,
        meta=parse_fields(meta),
        since=since or None,
        until=until or None,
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
    return {"hits": [hit.to_json() | {"citation": hit.citation} for hit in hits], "cursor": hits.cursor}
