from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import cache

from chunkwright.ingest.style_sheets import SHEETS, restamped
from chunkwright.model.errors import ReadError
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.sources.folder.absences import plan_removals
from chunkwright.sources.folder.files import open_file, source_root, stamp_of
from chunkwright.sources.folder.identity import by_source, find_aliases, identify
from chunkwright.sources.folder.walk import Walk
from chunkwright.sources.protocol import Item, Listing, Run, Snapshot, Source


class Folders(Source):
    """What a walk found. `name` is the user's for the source."""

    def __init__(self, found: Walk, name: str | None) -> None:
        self._found, self._name = found, name

    def listings(self, run: Run) -> Generator[Listing, None, None]:
        sources = by_source(run.held)
        items = _with_sheets(identify(self._found, self._name, sources), run.held)
        deleted, left_behind, withheld = plan_removals(
            self._found, items, sources, lambda: _new_contents(items, run.held)
        )
        yield Listing(
            items,
            find_aliases(items, sources),
            gone=deleted,
            # Once their neighbours are recorded at the new place, these look like strangers.
            gone_first=left_behind,
            problems=[*self._found.failures(), *withheld],
            is_whole=True,
        )

    def open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        return open_file(item.path, item.file, stored)


def _with_sheets(items: list[Item], held: Sequence[Summary]) -> list[Item]:
    """A page's stamp gains those of the sheets that it last asked for, which are looked at once for all."""
    stamps = {stored.doc_id: stored.stamp.partition(SHEETS)[2] for stored in held if SHEETS in stored.stamp}
    now = cache(lambda root, last: restamped(last, lambda sheet: stamp_of(root + sheet, sidecar=False)))
    return [
        item._replace(stamp=f"{item.stamp}{now(source_root(item.path, item.file), stamps[item.doc_id])}")
        if item.doc_id in stamps
        else item
        for item in items
    ]


def _new_contents(items: Sequence[Item], held: Sequence[Summary]) -> set[str]:
    stamps, hashes = {stored.doc_id: stored.stamp for stored in held}, set()
    for item in items:
        if item.stamp != stamps.get(item.doc_id):
            with suppress(ReadError):
                hashes.add(open_file(item.path, item.file).content_hash)
    return hashes
