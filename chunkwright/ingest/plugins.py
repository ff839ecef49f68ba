"""Readers that other packages register, each under the extension that it reads."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "chunkwright.readers"


@cache
def installed_plugins() -> "dict[str, list[EntryPoint]]":
    """By lower-case extension. This reads every installed package's metadata, so ask only at need."""
    from importlib.metadata import entry_points

    found = defaultdict(list)
    for entry in entry_points(group=GROUP):
        found["." + entry.name.lower().lstrip(".")].append(entry)
    return dict(found)


def read_with_plugin(path: Path, options: ReadOptions, share: Share) -> Document:
    entry, *rivals = installed_plugins()[path.suffix.lower()]
    if rivals:
        names = " and ".join(sorted(rival.value for rival in (entry, *rivals)))
        raise ReadError(f"plug-in: {names} both claim {path.suffix} files; uninstall one")
    try:
        document = entry.load()(path, options, share)
    except ReadError:
        raise
    except (Exception, SystemExit) as error:
        raise ReadError(f"plug-in: {entry.value} failed with {type(error).__name__}: {error}") from error
    if not isinstance(document, Document):
        raise ReadError(f"plug-in: {entry.value} returned {type(document).__name__}, not a Document")
    return document
