"""From the paths a user names to the files that will be read."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from chunkwright.ingest import is_known_extension
from chunkwright.model.errors import UsageError
from chunkwright.pipeline.report import Outcome

PathLike = str | os.PathLike[str]
SIDECAR_SUFFIX = ".meta.json"
HIDDEN_PREFIXES = (".", "~$")  # the second marks Office's lock files


@dataclass(slots=True)
class Walk:
    files: dict[Path, Path] = field(default_factory=dict)  # each file, and the widest folder it came from
    folders: list[Path] = field(default_factory=list)  # named by the user, and holding documents
    empty: list[Path] = field(default_factory=list)  # named by the user, and holding none
    unreachable: dict[Path, str] = field(default_factory=dict)  # missing or unreadable, with the cause
    skipped: set[Path] = field(default_factory=set)

    def failures(self) -> list[Outcome]:
        return [Outcome.failure(path_text(path), cause) for path, cause in self.unreachable.items()]


def walk(paths: Iterable[PathLike], exclude: Collection[Path] = ()) -> Walk:
    """`exclude` holds the run's own store or output folder."""
    found = Walk()
    named = list(dict.fromkeys(map(_absolute, paths)))
    for path in named:
        try:
            path.stat()
        except OSError as error:
            found.unreachable[path] = os_cause(error)
            continue
        if not path.is_dir():
            found.files.setdefault(path, path.parent)
        elif files := _files_under(path, exclude, found):
            found.folders.append(path)
            for file in files:
                found.files[file] = min(found.files.get(file, path), path, key=lambda p: len(p.parts))
        elif path not in found.unreachable:
            found.empty.append(path)
    if all(path in found.unreachable for path in named):
        causes = "; ".join(f"{failure.path}: {failure.cause}" for failure in found.failures())
        raise UsageError(f"Nothing to read, so nothing was changed. {causes or 'Name a file or a folder.'}")
    found.skipped -= found.files.keys()
    return found


def path_text(path: PathLike) -> str:
    """A name that is not UTF-8 keeps its odd bytes as escapes, so that it can be stored and printed."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def os_cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def _absolute(given: PathLike) -> Path:
    if not os.fspath(given):  # an unset shell variable must not come to mean the working directory
        raise UsageError("A path is empty.")
    path = Path(given)
    # A link to a file keeps its own name, as it does when its folder is walked.
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where a folder is unreadable)
        return path.parent.resolve() / path.name
    return Path(os.path.realpath(path))


def _files_under(top: Path, exclude: Collection[Path], found: Walk) -> list[Path]:
    def note_unreadable(error: OSError) -> None:
        found.unreachable[Path(error.filename)] = os_cause(error)

    def wanted(path: Path) -> bool:
        return not path.name.startswith(HIDDEN_PREFIXES) and path not in exclude

    files = []
    for parent, folder_names, file_names in os.walk(top, onerror=note_unreadable):
        folders = [Path(parent, name) for name in sorted(folder_names)]
        # A link to a folder can loop, or lead out of what the user named.
        entered = [folder for folder in folders if wanted(folder) and not folder.is_symlink()]
        found.skipped.update(set(folders) - set(entered))
        folder_names[:] = [folder.name for folder in entered]
        for name in sorted(file_names):
            path = Path(parent, name)
            if name.endswith(SIDECAR_SUFFIX):
                continue
            if wanted(path) and is_known_extension(path.suffix):
                files.append(path)
            else:
                found.skipped.add(path)
    return files
