"""A store built again from its own chunks, for another model or analyzer, and swapped in."""

from contextlib import closing
from dataclasses import dataclass, replace

from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import Model, is_endpoint, is_object
from chunkwright.model.declaration import Request
from chunkwright.model.errors import StoreError, UsageError
from chunkwright.model.record import StoreSettings, Summary
from chunkwright.model.report import Observer, Outcome
from chunkwright.store.protocol import Spare, Store
from chunkwright.store.swap import Spares
from chunkwright.sync.settings import resolve_settings
from chunkwright.sync.vectors import Vectoriser
from chunkwright.transfer.mirroring import Fingerprints, Mirror

REFUSED = "the new model refuses some of its chunks as too long"
MAX_ROUNDS = 10


@dataclass(frozen=True, slots=True)
class Reindexed:
    model: str
    old_model: str
    analyzer: str
    swapped: bool
    store: tuple[str, ...]  # as `Library` takes it, without credentials
    beside: tuple[str, ...]  # the new store, or after a swap the previous one
    problems: list[Outcome]  # documents with chunks that the model refused

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass(frozen=True, slots=True)
class Reindex:
    spares: Spares
    live: Store
    model: Model | None  # as the user named it
    request: Request
    observer: Observer

    def forward(self, *, swap: bool) -> Reindexed:
        current = _held_settings(self.live)
        self.spares.exists("previous")  # a stranger by that name should stop the run before the slow part
        begun = self._begun(current)
        wanted = self._changed(begun or current)
        if begun and _aim(begun) != _aim(wanted):
            raise UsageError(
                f"A new store was begun for {_described(begun)}. To go on with it, ask for those. "
                "To drop it, run: chunkwright reindex --discard next"
            )
        if _aim(wanted) == _aim(current):
            raise UsageError(
                f"The store has {_described(current)}, and no new one waits beside it. "
                "Give another --model or --analyzer."
            )
        embeds = wanted.model != current.model
        if embeds:
            self._check_model(wanted.model, current.max_tokens)
        if not begun:
            self._begin(wanted)
        return self._finish("next", wanted, embeds=embeds, swap=swap)

    def back(self) -> Reindexed:
        current = _held_settings(self.live)
        if self._begun(current):
            raise UsageError("A new store waits beside this one. First give --swap, or --discard next.")
        if (previous := self._settings_of("previous")) is None:
            raise UsageError("There is no previous store to go back to.")
        if _aim(self._changed(previous)) != _aim(previous):
            raise UsageError(
                f"The previous store has {_described(previous)}, and going back changes neither."
            )
        embeds = previous.model != current.model and previous.dimensions is not None
        if embeds:
            self._check_model(previous.model, current.max_tokens)
        return self._finish("previous", previous, embeds=embeds, swap=True)

    def _finish(self, spare: Spare, aim: StoreSettings, *, embeds: bool, swap: bool) -> Reindexed:
        old_model = _held_settings(self.live).model
        same_model = aim.model == old_model
        agreed: Fingerprints = {}

        def is_complete() -> bool:
            with closing(self.spares.open(spare)) as target:
                mirror = self._mirror(self.live, target, same_model)
                agreed.clear()
                agreed.update(mirror.fingerprints(target))
                return not (embeds and _lacking(target)) and mirror.fingerprints(self.live) == agreed

        # Embedding may take hours, so each round takes in what was ingested during the last.
        for _ in range(MAX_ROUNDS):
            with closing(self.spares.open(spare)) as target:
                target.configure(_settings_for(_held_settings(self.live), aim))
                self._mirror(self.live, target, same_model).catch_up()
                problems = self._embed(target) if embeds else []
            if problems or not swap or self.spares.swap(spare, is_complete):
                break
        else:
            raise StoreError(
                f"The {spare} store cannot catch up, since the live one keeps changing. Nothing was swapped. "
                "Run this again when the ingest has ended."
            )
        if swapped := swap and not problems:
            # A server holds off no writer, so one may have got in between the check and the swap.
            with closing(self.spares.open("previous")) as old, closing(self.spares.open(None)) as new:
                self._mirror(old, new, same_model).catch_up_since(agreed)
                self._hand_over_tuning(old, new, same_model)
                problems = self._embed(new) if embeds else []
        for outcome in problems:
            self.observer.finished(outcome)
        live, beside = self.spares.locations(None), self.spares.locations("previous" if swapped else spare)
        return Reindexed(aim.model, old_model, aim.analyzer, swapped, live, beside, problems)

    def _hand_over_tuning(self, old: Store, new: Store, same_model: bool) -> None:
        new.set_tuning(old.tuning() if same_model else None)
        if old.tuning() and not same_model:
            self.observer.notice("The tuning was dropped, since it fits only the old model. Run tune again.")

    def _mirror(self, source: Store, target: Store, same_model: bool) -> Mirror:
        return Mirror(source, target, None if same_model else self._vectoriser(target).reusable)

    def _vectoriser(self, store: Store) -> Vectoriser:
        return Vectoriser(store, _held_settings(store), self.model, self.observer)

    def _embed(self, store: Store) -> list[Outcome]:
        lacking = _lacking(store)
        causes = self._vectoriser(store).fill(lacking.values())
        return [Outcome(lacking[doc_id].path, "none", "partial", REFUSED) for doc_id in causes]

    def _check_model(self, model: str, max_tokens: int) -> None:
        if (is_endpoint(model) or is_object(model)) and not self.model:  # needed only if it is to get text
            return
        embedder = load_embedder(model, self.model)
        try:
            embedder.check_budget(max_tokens)
        except UsageError as error:
            raise UsageError(
                f"{error} That is a flag of ingest: a reindex keeps the chunks as they are."
            ) from error

    def _begin(self, settings: StoreSettings) -> None:
        self.spares.create_next()
        try:
            with closing(self.spares.open("next")) as target:
                target.configure(_settings_for(settings, settings))
        except (StoreError, UsageError):  # as for an analyzer that this kind of store lacks
            self.spares.discard("next")
            raise

    def _begun(self, current: StoreSettings) -> StoreSettings | None:
        begun = self._settings_of("next")
        if begun and _aim(begun) == _aim(current):  # a swap was stopped just before it cleared this away
            self.spares.discard("next")
            return None
        return begun

    def _settings_of(self, spare: Spare) -> StoreSettings | None:
        if not self.spares.exists(spare):
            return None
        with closing(self.spares.open(spare)) as store:
            return store.settings()

    def _changed(self, settings: StoreSettings) -> StoreSettings:
        return _settings_for(settings, resolve_settings(settings, self.model, self.request))


def _lacking(store: Store) -> dict[str, Summary]:
    return {each.doc_id: each for each in store.summaries() if each.vector_count < each.chunk_count}


def _held_settings(store: Store) -> StoreSettings:
    if (settings := store.settings()) is None:
        raise UsageError("The store is empty, so there is nothing to reindex.")
    return settings


def _settings_for(current: StoreSettings, aim: StoreSettings) -> StoreSettings:
    """The tokenizer stays the one that cut the chunks, or the next ingest would parse every file again."""
    return replace(current, model=aim.model, analyzer=aim.analyzer, dimensions=None)


def _aim(settings: StoreSettings) -> tuple[str, str]:
    return settings.model, settings.analyzer


def _described(settings: StoreSettings) -> str:
    return f"the model {settings.model} and the {settings.analyzer} analyzer"
