"""Which stored documents a sync may remove. Where there is doubt, they stay."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from chunkwright.model.record import DocumentRecord
from chunkwright.pipeline.identity import Source, SourceFile
from chunkwright.pipeline.report import Outcome
from chunkwright.pipeline.walk import Walk, path_text


class Removals(NamedTuple):
    deleted: list[DocumentRecord]
    left_behind: list[DocumentRecord]  # deleted from a named source that is now in another place
    withheld: list[Outcome]  # folders that look wrong, and so remove nothing


def plan_removals(found: Walk, files: Sequence[SourceFile], records: Collection[DocumentRecord]) -> Removals:
    present = {file.doc_id for file in files}
    roots_now: dict[str, set[Path]] = defaultdict(set)
    for file in files:
        roots_now[file.source].add(Path(path_text(file.path)).parents[file.file.count("/")])
    walked = {Path(path_text(folder)) for folder in found.folders}
    doubtful = {Path(path_text(path)) for path in (*found.empty, *found.unreachable)}
    paths_now = {Path(path_text(file.path)) for file in files}

    def is_deleted(path: Path) -> bool:
        return (
            path not in paths_now
            and not walked.isdisjoint(path.parents)
            and doubtful.isdisjoint((path, *path.parents))
            and _is_absent(path)
        )

    by_source: dict[Source, list[DocumentRecord]] = defaultdict(list)
    for record in records:
        by_source[Source.of(record)].append(record)

    plan = Removals([], [], _emptied(found, records))
    for source, held in by_source.items():
        roots = roots_now[source.name]
        if source.is_named and not roots:
            continue  # the same path may be another disk or machine, so only the name can tell
        moved = bool(roots) and source.root not in roots
        absent = [record for record in held if record.doc_id not in present]
        places = roots if moved else {source.root}
        deleted = [record for record in absent if any(is_deleted(root / record.file) for root in places)]
        if not moved:
            plan.deleted.extend(deleted)
        elif 2 * len(deleted) <= len(held):
            plan.left_behind.extend(deleted)
        else:  # a name given to the wrong folder looks like a remount in which most files were deleted
            cause = (
                f"most files of the source {source.name}, last read from {source.root}, are not here, "
                "so none was removed"
            )
            plan.withheld.append(Outcome.failure(str(min(roots)), cause))
    return plan


def _emptied(found: Walk, records: Collection[DocumentRecord]) -> list[Outcome]:
    cause = "the folder holds no documents now, as when a drive is not mounted, so none was removed"
    return [
        Outcome.failure(folder, cause)
        for folder in map(path_text, found.empty)
        if any(Path(record.path).is_relative_to(folder) for record in records)
    ]


def _is_absent(path: Path) -> bool:
    """A walk also passes over files that exist, such as a hidden one that was ingested by name."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
