"""The route that checks a quote."""

from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import Field

from chunkwright.app.web.dependencies import Served, query_options
from chunkwright.app.web.shapes import BoxJson, ChunkJson, JsonShape
from chunkwright.model.search_options import FILTERS

router = APIRouter(tags=["search"])


class PlaceJson(JsonShape, name="Place"):
    text: str = Field(description="As the source words it. Never insert it as HTML.")
    citation: str
    pages: list[int]
    boxes: list[BoxJson] = Field(description="Of just its lines or cells")
    stale: bool
    chunks: list[ChunkJson] = Field(description="Several where it runs over a boundary")


class DifferenceJson(JsonShape, name="Difference"):
    quoted: str
    stored: str = Field(description="Empty where nothing near is like it")
    start: int = Field(description="Of `quoted` in the quote, in Unicode code points")


class QuoteCheckJson(JsonShape, name="QuoteCheck"):
    found: bool
    place: PlaceJson | None
    nearest: PlaceJson | None = Field(description="The passage most like a quote that was not found")
    difference: DifferenceJson | None = Field(description="The first, from `nearest`")
    note: str | None = Field(description="Why it was not found, in a sentence")


@router.post("/locate", response_model=QuoteCheckJson)
def locate(
    service: Served,
    quote: Annotated[str, Body(embed=True)],
    filters: Annotated[dict[str, Any], query_options(FILTERS)],
) -> Any:
    """Where the documents have `quote`, or else how it differs. The filters are those of a search."""
    return service.library.check_quote(quote, **filters).to_json()
