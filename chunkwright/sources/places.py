"""What `ingest` is given: files and folders here, and prefixes in object storage."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from chunkwright.model.declaration import Request
from chunkwright.model.errors import UsageError
from chunkwright.model.options import ONE_TITLE, LabelOptions, SyncOptions
from chunkwright.model.paths import PathLike
from chunkwright.model.report import Observer
from chunkwright.sources.folder.source import Folders
from chunkwright.sources.folder.walk import Walk, walk
from chunkwright.sources.globs import make_globs
from chunkwright.sources.objects.bucket import is_object_url
from chunkwright.sources.objects.listing import Survey, survey
from chunkwright.sources.objects.source import Objects
from chunkwright.sources.protocol import Source


class Places(NamedTuple):
    files: Walk | None
    objects: Survey | None

    @property
    def skipped(self) -> int:
        return sum(len(found.skipped) for found in self if found)

    def state(self) -> object:
        """It differs once anything has changed."""
        return [found.state() for found in self if found]

    def sources(self, request: Request, observer: Observer) -> Iterator[Source]:
        name = request.of(LabelOptions).source
        if self.files:
            yield Folders(self.files, name)
        if self.objects:
            yield Objects(self.objects, name, observer, dry_run=request.of(SyncOptions).dry_run)


def look_at(paths: Sequence[PathLike], request: Request, own: Collection[Path]) -> Places:
    """`own` holds the run's own store and folders."""
    options = request.of(SyncOptions)
    globs = make_globs(options.include, options.exclude)
    urls = [str(path) for path in paths if is_object_url(path)]
    local = [path for path in paths if not is_object_url(path)]
    places = Places(
        walk(local, own, globs) if local or not urls else None, survey(urls, globs) if urls else None
    )
    if request.given.get("title") and places.objects and len(places.objects.wanted) > 1:
        raise UsageError(ONE_TITLE)
    return places
