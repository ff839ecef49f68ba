"""The route that searches."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from chunkwright import StoreError, Summary
from chunkwright.app.terminal import say
from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served, query_options
from chunkwright.model.search_options import SEARCH
from chunkwright.model.where import Where, all_of
from chunkwright.model.where_syntax import read_where, required_where

router = APIRouter(tags=["search"])

Options = Annotated[
    dict[str, Any], query_options(SEARCH, k={"default": 10, "ge": 1, "le": 100}, group={"ge": 1, "le": 20})
]


@router.get("/search", response_model=shapes.HitsJson)
def search(
    service: Served,
    q: Annotated[str, Query(max_length=2000, pattern=r"\S")],
    options: Options,
    named: Annotated[str | None, Query(description="As `file`, or else a part of the files' paths")] = None,
    log: Annotated[bool, Query(description="False keeps a repeated search out of the query log")] = True,
) -> Any:
    """The passages that best answer `q`. The parameters are the flags of `chunkwright search`."""
    cursor = options.pop("cursor") or None
    if named is not None:
        given = read_where({} if options["where"] is None else options["where"])
        options["where"] = all_of(given, _files_named(service.library.documents(), named))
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


def _files_named(documents: list[Summary], name: str) -> Where:
    """An empty name passes nothing, as an empty `file` does."""
    holding = [each for each in documents if name and name.casefold() in each.file.casefold()]
    exact = [each for each in holding if name in (each.file, each.file.rpartition("/")[2])]
    return required_where({"$doc_id": {"any": [each.doc_id for each in exact or holding]}})
