"""The part of `Library` that exports, imports and reindexes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import get_args

from chunkwright.model.errors import UsageError
from chunkwright.model.record import Analyzer
from chunkwright.pipeline.report import Observer, Report, gather
from chunkwright.pipeline.settings import Requested, resolve_settings
from chunkwright.pipeline.transfer.exporting import export_store
from chunkwright.pipeline.transfer.importing import add_documents, joint_settings, open_archive
from chunkwright.pipeline.transfer.reindexing import Reindex, Reindexed
from chunkwright.pipeline.walk import PathLike
from chunkwright.store import ServerAuth, Store, is_url
from chunkwright.store.checks import IK_NEEDS_A_SERVER
from chunkwright.store.protocol import Spare
from chunkwright.store.swap import Spares, open_spares


class Moving(ABC):
    _locations: list[str]
    _auth: ServerAuth | None
    _model: str | None

    def export_to(self, path: PathLike, *, observer: Observer | None = None) -> Report:
        """Write the whole store to one file, which may replace only an earlier export."""
        return export_store(self._open(), Path(path).expanduser(), observer or Observer())

    def import_from(
        self,
        path: PathLike,
        *,
        analyzer: Analyzer | None = None,
        replace: bool = False,
        observer: Observer | None = None,
    ) -> Report:
        """Add an export's documents. One that the store has at another revision needs `replace`."""
        observer = observer or Observer()
        with open_archive(Path(path).expanduser()) as archive:
            chosen = resolve_settings(Requested(analyzer=analyzer), archive.settings).analyzer
            if chosen == "ik" and not all(map(is_url, self._locations)):
                raise UsageError(f"{IK_NEEDS_A_SERVER} Give --analyzer builtin.")
            count = sum(1 for _ in archive.documents())  # so a bad file is refused before any write
            store = self._open(create=True)
            store.configure(joint_settings(store, archive.settings, analyzer))
            return gather(add_documents(store, archive, count, observer, overwrite=replace), 0, observer)

    def reindex(
        self,
        *,
        model: str | None = None,
        analyzer: Analyzer | None = None,
        swap: bool = False,
        back: bool = False,
        observer: Observer | None = None,
    ) -> Reindexed:
        """Build a new store beside this one, from its chunks, or bring that one up to date.

        `swap` then puts it in this one's place. `back` swaps the previous store in again.
        """
        with self._spares() as spares:
            run = Reindex(spares, self._open(), Requested(model, analyzer=analyzer), observer or Observer())
            result = run.back() if back else run.forward(swap=swap)
        if result.swapped and model:
            self._model = model
        return result

    def discard(self, spare: Spare) -> None:
        """Delete the `next` store, which was built and not swapped in, or the `previous` one."""
        if spare not in get_args(Spare):
            raise UsageError(f"Only the next or the previous store can be discarded, not {spare!r}.")
        with self._spares() as spares:
            if not spares.exists(spare):
                raise UsageError(f"There is no store at {spares.locations(spare)[0]}.")
            spares.discard(spare)

    @abstractmethod
    def _open(self, *, create: bool = False) -> Store: ...

    @contextmanager
    def _spares(self) -> Iterator[Spares]:
        self._open()
        with closing(open_spares(self._locations, self._auth)) as spares, spares.locked():
            yield spares
