"""The routes that say how the store and the server are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter

from chunkwright import StoreError, __version__
from chunkwright.app.web import shapes
from chunkwright.app.web.service import Served

router = APIRouter(tags=["status"])

SIZE_SAMPLE, BINS = 5_000, 20


@router.get("/health", responses={503: {"description": "The store cannot be used"}})
def health(service: Served) -> dict[str, str]:
    """Needs no token, and so says nothing about the store."""
    try:
        service.library.settings()
    except StoreError:
        raise StoreError("The store cannot be used.") from None
    return {"status": "ok", "version": __version__}


@router.get("/status", response_model=shapes.Overview)
def status(service: Served) -> Any:
    held = service.library.status()
    tokens = [chunk.tokens for chunk in service.library.sample(SIZE_SAMPLE, seed=0)]
    return {
        "settings": held.settings and asdict(held.settings),
        "totals": held.totals(),
        "account": held.account.to_json(),
        "sources": Counter(record.source for record in held.documents),
        "types": Counter(record.file_type for record in held.documents if record.chunk_count),
        "sizes": _histogram(tokens, held.settings.max_tokens) if held.settings else [],
        "max_upload": service.max_upload,
    }


def _histogram(tokens: Sequence[int], budget: int) -> list[dict[str, int]]:
    top = max(budget, *tokens, 1)  # some may have been cut to an earlier budget
    step = -(-top // BINS)
    counts = Counter(max(0, count - 1) // step for count in tokens)
    return [{"low": low + 1, "high": low + step, "count": counts[low // step]} for low in range(0, top, step)]
