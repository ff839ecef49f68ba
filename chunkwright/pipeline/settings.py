"""The settings that shape content: those asked for, else those a store remembers, else the defaults."""

from dataclasses import dataclass
from typing import get_args

from chunkwright.embedding.names import DEFAULT_MODEL, canonical_name, is_endpoint
from chunkwright.model.errors import UsageError
from chunkwright.model.record import Analyzer, StoreSettings, TableEngine

DEFAULTS = StoreSettings(DEFAULT_MODEL, dimensions=None, tokenizer=DEFAULT_MODEL, max_tokens=400, overlap=0)
SMALLEST_BUDGET = 32


@dataclass(frozen=True, slots=True)
class Requested:
    """None leaves a setting as it is."""

    model: str | None = None
    tokenizer: str | None = None
    max_tokens: int | None = None
    overlap: int | None = None
    tables: TableEngine | None = None
    comments: bool | None = None
    analyzer: Analyzer | None = None
    dictionary: tuple[str, ...] | None = None


def resolve_settings(requested: Requested, stored: StoreSettings | None = None) -> StoreSettings:
    current = stored or DEFAULTS
    model = canonical_name(requested.model) if requested.model else current.model
    if requested.tokenizer:
        tokenizer = canonical_name(requested.tokenizer)
    elif is_endpoint(model):  # a server lends no tokenizer
        tokenizer = current.tokenizer
    else:
        tokenizer = model if current.tokenizer == current.model else current.tokenizer
    max_tokens = current.max_tokens if requested.max_tokens is None else requested.max_tokens
    overlap = current.overlap if requested.overlap is None else requested.overlap
    if max_tokens < SMALLEST_BUDGET:
        raise UsageError(f"--max-tokens must be at least {SMALLEST_BUDGET}.")
    if not 0 <= overlap <= max_tokens // 2:
        raise UsageError(f"--overlap ({overlap}) must lie between 0 and half of --max-tokens ({max_tokens}).")
    tables = requested.tables or current.tables
    comments = current.comments if requested.comments is None else requested.comments
    analyzer = requested.analyzer or current.analyzer
    if analyzer not in get_args(Analyzer):
        raise UsageError(f"The analyzer must be one of {', '.join(get_args(Analyzer))}, not {analyzer!r}.")
    dictionary = current.dictionary if requested.dictionary is None else requested.dictionary
    return StoreSettings(
        model, current.dimensions, tokenizer, max_tokens, overlap, tables, comments, analyzer, dictionary
    )
