"""The route that searches."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from chunkwright import StoreError
from chunkwright.app.terminal import say
from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served, query_options
from chunkwright.model.search_options import SEARCH

router = APIRouter(tags=["search"])

Options = Annotated[
    dict[str, Any], query_options(SEARCH, k={"default": 10, "ge": 1, "le": 100}, group={"ge": 1, "le": 20})
]


@router.get("/search", response_model=shapes.HitsJson)
def search(
    service: Served,
    q: Annotated[str, Query(max_length=2000, pattern=r"\S")],
    options: Options,
    log: Annotated[bool, Query(description="False keeps a repeated search out of the query log")] = True,
) -> Any:
    """The passages that best answer `q`. The parameters are the flags of `chunkwright search`."""
    cursor = options.pop("cursor") or None
    hits = service.library.search(q, cursor=cursor, **options)
    if service.query_log and log and not cursor:
        try:
            service.query_log.record(q, hits, audience=options["audience"])
        except StoreError as error:  # a full disk must not stop people from searching
            say(str(error))
    return {
        "hits": [shapes.chunk_json(hit.chunk) | hit.to_json() for hit in hits],
        "cursor": hits.cursor,
        "unmet_phrases": hits.unmet_phrases,
        "weak": hits.weak,
        "note": hits.note,
    }
