from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from chunkwright.ingest import limits, size_limit
from chunkwright.ingest.style_sheets import SHEETS, LinkedSheets, is_page, linked_sheets, restamped
from chunkwright.model.chunk import Meta, digest
from chunkwright.model.errors import ReadError
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.model.report import Observer, Outcome
from chunkwright.sources.folder.files import sidecar_fields
from chunkwright.sources.given import spool
from chunkwright.sources.objects.bucket import SCHEME, Prefix, StoredObject
from chunkwright.sources.objects.listing import ObjectDocument, Survey
from chunkwright.sources.protocol import Item, Listing, Run, Snapshot, Source
from chunkwright.workers.folders import temporary_folder

# What is on this machine's disk at once. A larger object is there alone.
BATCH_BYTES, BATCH_OBJECTS = 256 << 20, 200
MAX_SIDECAR_BYTES = 1 << 20


class Objects(Source):
    """What a survey found. `name` is the user's for the source. A `dry_run` fetches only sidecars."""

    keeps_copies = False

    def __init__(self, found: Survey, name: str | None, observer: Observer, *, dry_run: bool) -> None:
        self._found, self._name, self._observer, self._dry_run = found, name, observer, dry_run
        self._folder = ""
        self._fetched: dict[str, Snapshot] = {}

    def listings(self, run: Run) -> Generator[Listing, None, None]:
        held = {stored.path: stored for stored in run.held if stored.path.startswith(SCHEME)}
        sources = {stored.path.removesuffix(stored.file): stored.source for stored in held.values()}
        settled, doubtful = list[Item](), list[Item]()
        for url, wanted in self._found.wanted.items():
            item = self._item(wanted, stored := held.get(url), sources)
            is_settled = stored and stored.stamp == item.stamp and run.is_as_asked(stored)
            (settled if is_settled else doubtful).append(item)
        self._observer.started(len(self._found.wanted))
        problems = [Outcome.failure(url, cause) for url, cause in self._found.unreachable.items()]
        for batch in self._batches(doubtful):
            with temporary_folder() as self._folder:
                yield Listing([*settled, *batch], problems=problems)
            settled, problems, self._fetched = [], [], {}
        yield Listing(gone=[stored for stored in held.values() if self._is_gone(stored.path)])

    def open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        wanted, name = self._found.wanted[item.path], PurePosixPath(item.file).name
        content = wanted.content
        limits.require_within(content.size, size_limit(PurePosixPath(name).suffix))
        fields = _sidecar(wanted)
        snapshot = Snapshot("", wanted.stamp, content.version, content.size, content.modified, fields)
        root, last = item.path.removesuffix(item.file), stored.stamp if stored else ""
        sheets = self._sheets_stamp(root, last)
        if stored and last.partition("+")[0] == content.version and last.endswith(sheets):
            return snapshot._replace(stamp=wanted.stamp + sheets, content_hash=stored.content_hash)
        if self._dry_run:
            return snapshot

        def sheet(key: str) -> tuple[Path | None, str]:
            listed = self._found.sheets.get(root + key)
            return (Path(self._fetch(wanted.prefix, listed).path), listed.version) if listed else (None, "")

        fetched = self._fetch(wanted.prefix, content)
        found = linked_sheets(Path(fetched.path), item.file, sheet) if is_page(name) else LinkedSheets()
        hashed, stamp = found.content_hash(fetched.content_hash), wanted.stamp + found.stamp
        return snapshot._replace(path=fetched.path, stamp=stamp, content_hash=hashed, sheets=found.files)

    def _fetch(self, prefix: Prefix, content: StoredObject) -> Snapshot:
        if content.url not in self._fetched:
            with prefix.opened(content) as stream:
                name = PurePosixPath(content.url).name
                self._fetched[content.url] = spool(stream, name, Path(mkdtemp(dir=self._folder)))
        return self._fetched[content.url]

    def _sheets_stamp(self, root: str, last: str) -> str:
        listed = self._found.sheets
        return restamped(
            last.partition(SHEETS)[2], lambda key: listed[root + key].version if root + key in listed else ""
        )

    def _item(self, wanted: ObjectDocument, stored: Summary | None, sources: Mapping[str, str]) -> Item:
        """An object is one document, by whichever prefix it is reached. It joins a source that is known."""
        url = wanted.content.url
        named = url[: url.rindex("/") + 1] if url == wanted.prefix.url else wanted.prefix.url + "/"
        around = (url[: at + 1] for at in range(len(named)) if url[at] == "/")
        known = next((root for root in around if root in sources), named)
        root = url.removesuffix(stored.file) if stored else known
        source = self._name or (stored.source if stored else sources.get(root, root[:-1]))
        stamp = wanted.stamp + self._sheets_stamp(root, stored.stamp if stored else "")
        return Item(digest(url), source, url[len(root) :], url, stamp)

    def _batches(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        """At least one."""
        batch, size = list[Item](), 0
        for item in items:
            own = self._found.wanted[item.path].content.size
            if batch and (size + own > BATCH_BYTES or len(batch) == BATCH_OBJECTS):
                yield batch
                batch, size = [], 0
            batch.append(item)
            size += own
        yield batch

    def _is_gone(self, url: str) -> bool:
        """A listing may have been cut short, so the server is asked about the object itself."""
        found = self._found
        if url in found.wanted or url.startswith(tuple(f"{doubt}/" for doubt in found.unreachable)):
            return False
        for prefix in found.prefixes:
            if url.startswith(prefix.url + "/") and found.globs.admits(url[len(prefix.url) + 1 :]):
                with suppress(ReadError):
                    return prefix.look_up(url) is None
        return False


def _sidecar(wanted: ObjectDocument) -> Meta:
    if not (sidecar := wanted.sidecar):
        return {}
    name = PurePosixPath(sidecar.url).name
    if sidecar.size > MAX_SIDECAR_BYTES:
        raise ReadError(f"cannot use {name}: it is over {MAX_SIDECAR_BYTES >> 20} MB")
    with wanted.prefix.opened(sidecar) as stream:
        return sidecar_fields(name, partial(stream.read, MAX_SIDECAR_BYTES))
