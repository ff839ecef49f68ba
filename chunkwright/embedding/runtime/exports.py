"""The user's cache of exports: one folder for each state of each model, complete or absent."""

import hashlib
import os
import shutil
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from chunkwright.embedding.names import folder_state, model_folder
from chunkwright.embedding.protocol import Kind, NotExportable
from chunkwright.embedding.runtime.exported import Exported, onnx_runtime
from chunkwright.embedding.runtime.reference import load_reference

CACHE_VARIABLE = "CHUNKWRIGHT_CACHE"
EXPORT_FORMAT = 2
EXPORTERS = ("torch", "transformers", "sentence-transformers")


class CacheUnusable(Exception):
    """The folder cannot be written to, or its disk is full."""


def load_export(name: str, kind: Kind) -> Exported:
    """The model's export, made now if there is none."""
    onnx_runtime()  # without it, an export would be of no use
    if found := _open(name, kind):
        return found

    from filelock import FileLock

    from chunkwright.embedding.runtime.exporting import export, load_for_export

    model = load_for_export(name, kind)  # only after a download is the model's revision known
    if (place := _place(name, kind)) is None:
        raise NotExportable("its files cannot be found")
    draft = place.with_suffix(".draft")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(place.with_suffix(".lock")):
            if found := _open(name, kind):  # another process has made it meanwhile
                return found
            for damaged in (draft, place):
                shutil.rmtree(damaged, ignore_errors=True)
            try:
                export(model, kind, draft)
                draft.rename(place)
            except NotExportable as error:
                _refusal(place).write_text(str(error), encoding="utf-8")
                raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise CacheUnusable(str(error)) from error
    return Exported(place, kind, partial(load_reference, name, kind))


def _open(name: str, kind: Kind) -> Exported | None:
    if (place := _place(name, kind)) is None:
        return None
    with suppress(Exception):  # an export that is missing or damaged in any way is made again
        return Exported(place, kind, partial(load_reference, name, kind))
    if os.path.isfile(refusal := _refusal(place)):  # noqa: PTH113, since Path raises where access is denied
        raise NotExportable(refusal.read_text(encoding="utf-8"))
    return None


def _place(name: str, kind: Kind) -> Path | None:
    if (folder := model_folder(name)) is None:
        return None
    return _cache_root() / "exports" / _digest(EXPORT_FORMAT, kind, str(folder), list(folder_state(name)))


def _refusal(place: Path) -> Path:
    """Other releases of the libraries may succeed, so they get a try of their own."""
    return place.with_suffix(f".{_digest(onnx_runtime().__version__, *map(version, EXPORTERS))}.refused")


def _cache_root() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("chunkwright")).expanduser()


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
