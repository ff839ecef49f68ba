"""What each call that syncs a store needs first: its checked options, its places, and its run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from chunkwright.api.store_handle import StoreHandle
from chunkwright.ingest.reading import check_installed
from chunkwright.model.declaration import Declared, Request
from chunkwright.model.errors import UsageError
from chunkwright.model.options import (
    KeywordOptions,
    ReadOptions,
    RunOptions,
    SyncOptions,
)
from chunkwright.model.paths import PathLike, made_folder
from chunkwright.model.report import Observer
from chunkwright.sources.folder.walk import own_folders
from chunkwright.sources.places import Places, look_at
from chunkwright.sources.protocol import Source
from chunkwright.store.checks import IK_NEEDS_A_SERVER
from chunkwright.sync.copies import COPIES
from chunkwright.sync.run import Dispatch, Sync
from chunkwright.sync.settings import read_dictionary, resolve_settings
from chunkwright.workers.reserve import Reserve


def checked_request(handle: StoreHandle, accepted: Declared, options: dict[str, Any]) -> Request:
    """Wrong usage is refused here, so that it leaves no new store behind."""
    if isinstance(file := options.get("dictionary"), str | os.PathLike):
        options = options | {"dictionary": read_dictionary(file)}
    request = Request(accepted, options)
    check_installed(request.of(ReadOptions))
    if request.of(KeywordOptions).analyzer == "ik" and not handle.is_server:
        raise UsageError(IK_NEEDS_A_SERVER)
    return request


def places(handle: StoreHandle, paths: Sequence[PathLike], request: Request) -> Places:
    own = own_folders(request.of(ReadOptions).images, handle.data_folder() / COPIES)
    return look_at(paths, request, own | handle.files())


@contextmanager
def syncing(
    handle: StoreHandle,
    reserve: Reserve,
    source: Source,
    request: Request,
    observer: Observer,
    dispatch: Dispatch | None = None,
) -> Iterator[Sync]:
    dry_run, images = request.of(SyncOptions).dry_run, request.of(ReadOptions).images
    if images and not dry_run:
        made_folder(images)
    with (
        reserve.lend(request.of(RunOptions)) as workers,
        handle.to_sync(dry_run=dry_run) as store,
        nullcontext() if dry_run else handle.scrubbing(request),
    ):
        settings = resolve_settings(store.settings(), handle.model, request)
        check_installed(ReadOptions(tables=settings.tables))
        yield Sync(store, source, settings, request, handle.model, workers, observer, dispatch)
