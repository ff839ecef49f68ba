"""What a sweep tries. Values that cannot work are refused here, before any store is built."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, TypeVar

from chunkwright.embedding.names import canonical_name
from chunkwright.model.declaration import Request
from chunkwright.model.errors import UsageError
from chunkwright.model.options import OWN_STRATEGY, RECUT, Strategy
from chunkwright.model.ranking import Ranking
from chunkwright.model.record import StoreSettings
from chunkwright.sync.settings import resolve_settings

MAX_SETUPS = 12  # each embeds the whole corpus
MAX_ROWS = 60
DEFAULT_WEIGHTS = (0.3, 0.5, 0.7)

Value = TypeVar("Value")
CheckBudget = Callable[[str, int], None]  # raises where the model cannot be used, or reads fewer tokens


class Setup(NamedTuple):
    """What a store is built with."""

    max_tokens: int
    strategy: Strategy
    model: str | None  # None without vectors

    @classmethod
    def of(cls, settings: StoreSettings) -> "Setup":
        return cls(settings.max_tokens, settings.strategy, settings.model if settings.dimensions else None)

    def needs_reindex(self, stored: StoreSettings) -> bool:
        return self.model not in (None, stored.model)

    def needs_recut(self, stored: StoreSettings) -> bool:
        """That also gives a store without vectors those of its own model."""
        current = Setup.of(stored)
        return (self._replace(model=current.model) if self.needs_reindex(stored) else self) != current

    @property
    def cutting(self) -> Request:
        return Request(RECUT, {"max_tokens": self.max_tokens, "strategy": self.strategy})


Plan = dict[Setup, list[float | None]]  # the weights to try on each. The baseline comes first.


@dataclass(frozen=True, slots=True)
class Grid:
    """An axis without values stays as the store has it."""

    budgets: list[int]
    strategies: list[Strategy]
    models: list[str]
    weights: list[float]

    @classmethod
    def checked(cls, budgets: object, strategies: object, models: object, weights: object) -> "Grid":
        return cls(
            _axis("budgets", budgets, RECUT["max_tokens"].checked),
            _axis("strategies", strategies, replace(RECUT["strategy"], clean=None).checked),
            _axis("models", models, _model),
            _axis("weights", weights, _weight),
        )

    def plan(self, stored: StoreSettings, weight: float, check_budget: CheckBudget) -> Plan:
        """`weight` is the one in use."""
        current = Setup.of(stored)
        if self.weights and not (current.model or self.models):
            raise UsageError("The store has no vectors to weigh keywords against. Give --models as well.")
        if is_given := any((self.budgets, self.strategies, self.models, self.weights)):
            budgets, strategies = self.budgets or [current.max_tokens], self.strategies or [current.strategy]
            models: Iterable[str | None] = self.models or [current.model]
            setups = [Setup(*each) for each in product(budgets, strategies, models)]
        else:
            setups = _near(current)
        weights = self.weights or ([weight] if is_given else DEFAULT_WEIGHTS)
        plan: Plan = {setup: [*weights] if setup.model else [None] for setup in setups}
        own_weights = [weight if current.model else None, *plan.pop(current, ())]
        plan = {current: list(dict.fromkeys(own_weights))} | plan
        _check_size(plan)
        for setup in list(plan):
            try:
                _check_setup(setup, stored, check_budget)
            except UsageError as error:
                if is_given or setup == current:
                    raise UsageError(str(error).replace("--max-tokens", "--budgets")) from error
                del plan[setup]
        if sum(map(len, plan.values())) == 1:
            raise UsageError("The store has these settings already, so there is nothing to compare.")
        return plan


def _near(current: Setup) -> list[Setup]:
    """Half the budget, twice the budget, and one other strategy."""
    other: Strategy = "recursive" if current.strategy == "structure" else "structure"
    budgets = (current.max_tokens, current.max_tokens // 2, current.max_tokens * 2)
    return [*(current._replace(max_tokens=each) for each in budgets), current._replace(strategy=other)]


def _check_size(plan: Plan) -> None:
    setups, rows = len(plan) - 1, sum(map(len, plan.values())) - 1
    if setups > MAX_SETUPS or rows > MAX_ROWS:
        raise UsageError(
            f"This grid is too large: it has {rows:,} rows and would build {setups:,} stores, where the "
            f"limits are {MAX_ROWS} and {MAX_SETUPS}. Give fewer values, or vary one thing at a time."
        )


def _check_setup(setup: Setup, stored: StoreSettings, check_budget: CheckBudget) -> None:
    if setup.needs_recut(stored):
        if setup.strategy == OWN_STRATEGY:
            raise UsageError("This store was cut by a strategy of your own. Name others with --strategies.")
        resolve_settings(stored, None, setup.cutting)
    if setup.model:
        check_budget(setup.model, setup.max_tokens)


def _axis(name: str, given: object, checked: Callable[[Any], Value]) -> list[Value]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    values: Any = () if given is None else [given] if is_one else given
    try:
        return list(dict.fromkeys(map(checked, values)))
    except UsageError as error:
        raise UsageError(f"--{name} has a value that cannot be used. {error}") from None


def _model(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise UsageError("A model is given by its name, its folder, or a server as URL#MODEL.")
    return canonical_name(name)


def _weight(weight: float) -> float:
    if Ranking(keyword_weight=weight).keyword_weight is None:
        raise UsageError("A weight is a number, not None.")
    return float(weight)
