"""Which stored documents a user's words for them mean, and their removal."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from chunkwright.model.errors import UsageError
from chunkwright.model.paths import ADDED, PathLike, absolute, inside, is_web, path_text
from chunkwright.model.record import Summary
from chunkwright.model.report import Outcome, Report
from chunkwright.model.where import Where
from chunkwright.sources.objects.bucket import is_object_url, parse_address
from chunkwright.store import Store
from chunkwright.sync.copies import releasing_copies
from chunkwright.sync.nesting import inner_paths, remove_whole


def remove_documents(store: Store, doomed: Sequence[Summary], data: Path, *, dry_run: bool) -> Report:
    """With all that lies in them, and their copies in the folder `data`."""
    paths = {stored.doc_id: stored.path for stored in doomed}
    if dry_run:
        paths |= inner_paths(store, list(paths))
    else:
        with releasing_copies(store, doomed, data):
            paths = remove_whole(store, paths)
    return Report([Outcome(path, "removed") for path in sorted(paths.values())])


def named_documents(
    store: Store, names: Sequence[PathLike | Iterable[PathLike]], source: str | None, where: Where | None
) -> list[Summary]:
    """Every name must mean something, so that a slip removes nothing. An empty list of them names nothing."""
    if not names and source is None and where is None:
        raise UsageError("Name the files or folders to remove, or a --source, or give --where.")
    held = {stored.doc_id: stored for stored in store.summaries(where) if source in (None, stored.source)}
    if not held and source is not None and where is None:
        raise UsageError(f"The store has no source {source}, so nothing was removed.")
    listed = (name for each in names for name in ([each] if isinstance(each, str | os.PathLike) else each))
    found = {stored.doc_id: stored for name in listed for stored in _meant(held, name)} if names else held
    return sorted(found.values(), key=lambda stored: stored.path)


def _meant(held: Mapping[str, Summary], name: PathLike) -> list[Summary]:
    """An id comes first, since it may look like a folder or a URL, and must not take what is under that."""
    if isinstance(name, str) and name in held:
        return [held[name]]
    if is_object_url(name):
        url = parse_address(str(name)).url
        if not (found := [each for each in held.values() if f"{each.path}/".startswith(f"{url}/")]):
            raise UsageError(f"The store has nothing at or under {url}, so nothing was removed.")
        return found
    found = _matches(held.values(), name)
    for file, count in Counter(each.file for each in found if each.path.startswith(ADDED)).items():
        if count > 1:
            raise UsageError(f"{count} documents are named {file}, so nothing was removed. Give an id.")
    return found


def _matches(held: Collection[Summary], name: PathLike) -> list[Summary]:
    if name == "":  # as a path, it would mean the whole current folder
        raise UsageError("A name is empty, so nothing was removed.")
    if isinstance(name, str) and is_web(name.lower()):
        return _under_url(held, name)
    given, place = path_text(name), path_text(absolute(name))
    by_place = [each for each in held if each.path in (place, given) or each.path.startswith(inside(place))]
    if by_place:
        return by_place
    # A file here that the store does not hold must not be taken for its namesake from elsewhere.
    by_name = [] if os.path.lexists(name) else [each for each in held if given in (each.file, each.doc_id)]
    if not by_name:
        raise UsageError(f"The store has no file {given}, so nothing was removed.")
    if len(sources := sorted({each.source for each in by_name})) > 1:
        raise UsageError(f"{given} is in several sources. Choose one with --source: {', '.join(sources)}")
    return by_name


def _under_url(held: Collection[Summary], name: str) -> list[Summary]:
    """A prefix ends between the parts of a URL: /news is no prefix of /newsletter, nor ?id=1 of ?id=10."""
    from chunkwright.sources.site.urls import address_of, url_of

    url = url_of(address_of(name) or "")
    within = () if "?" in url else (url.removesuffix("/") + "/", url + "?")
    if not url or not (found := [each for each in held if each.path == url or each.path.startswith(within)]):
        raise UsageError(f"The store has nothing at or under {url or 'that URL'}, so nothing was removed.")
    return found
