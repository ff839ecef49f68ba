"""The workers' jobs for the files that must be parsed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from chunkwright.embedding.tokens import locate_tokenizer
from chunkwright.model.record import StoreSettings
from chunkwright.pipeline.reading import likely_cost
from chunkwright.pipeline.revisions import ParseJob
from chunkwright.pipeline.sync.planning import Change, Planner


def costliest_first(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: -likely_cost(change.seen.path, change.seen.size))


class ParseJobs(Sequence[ParseJob]):
    """Each is made only when a worker is ready for it."""

    def __init__(
        self,
        changes: Sequence[Change],
        planner: Planner,
        settings: StoreSettings,
        pictures: str | None,
        recognise: bool,
    ) -> None:
        self.changes, self.recognise = changes, recognise
        self._planner, self._settings = planner, settings
        self._tokenizer = locate_tokenizer(settings.tokenizer)
        self._pictures = Path(pictures) if pictures else None

    def __len__(self) -> int:
        return len(self.changes)

    def __getitem__(self, index: Any) -> Any:
        change = self.changes[index]
        options = change.options if self.recognise else replace(change.options, ocr="off")
        origin = self._planner.origin(change)
        return ParseJob(
            Path(change.seen.path), origin, options, self._settings, self._tokenizer, self._pictures
        )
