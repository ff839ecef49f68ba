"""Token counts from a model's own tokenizer, without torch."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from chunkwright.embedding.names import CHARACTERS, MODELS_IN_MEMORY, fetched_file, first_line
from chunkwright.embedding.ranked_tokens import Ids, ranked_ids
from chunkwright.model.errors import UsageError

TOKENIZER_FILE = "tokenizer.json"


def locate_tokenizer(name: str) -> Path | None:
    """The tokenizer's file, downloaded if need be, or None where characters are counted."""
    if name == CHARACTERS:
        return None
    try:
        if file := fetched_file(name, TOKENIZER_FILE):
            return file
        raise FileNotFoundError(f"there is no {TOKENIZER_FILE} there")
    except Exception as error:  # the hub's client raises many unrelated kinds
        raise UsageError(
            f"Cannot get the tokenizer of {name}: {first_line(error)}\n"
            f"Check the name, or give --tokenizer {CHARACTERS}, which needs no download."
        ) from error


@cache
def token_counter(file: Path | None) -> Callable[[str], int]:
    """Counts what the model would be given, its start and end marks included."""
    if file is None:
        return len
    ids = token_ids(file)
    return lambda text: len(ids(text))


def token_ids(file: Path) -> Ids:
    """One tokenizer serves both counting and embedding, until its file changes."""
    return _token_ids(file, file.stat().st_mtime_ns)


@lru_cache(MODELS_IN_MEMORY)
def _token_ids(file: Path, _modified: int) -> Ids:
    tokenizer = cache(partial(load_tokenizer, file))

    def ids(text: str) -> list[int]:
        found: list[int] = tokenizer().encode_batch_fast([text])[0].ids
        return found

    return ranked_ids(file, ids) or ids


def load_tokenizer(file: Path) -> Any:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # tokenizers raises the base class
        raise UsageError(f"{file} is not a tokenizer: {error}") from error
    # Many models ship with both switched on, and every text would then count the same.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
