"""Token counts from a model's own tokenizer, without torch."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from chunkwright.embedding.names import CHARACTERS, cached_file, first_line
from chunkwright.model.errors import UsageError

TOKENIZER_FILE = "tokenizer.json"


def locate_tokenizer(name: str) -> Path | None:
    """The tokenizer's file, downloaded if need be, or None where characters are counted."""
    if name == CHARACTERS:
        return None
    try:
        return cached_file(name, TOKENIZER_FILE) or _download(name)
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

    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # tokenizers raises the base class
        raise UsageError(f"{file} is not a tokenizer: {error}") from error
    # Many models ship with both switched on, and every text would then count the same.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode_batch_fast([text])[0])


def _download(name: str) -> Path:
    if Path(name).is_absolute():
        raise FileNotFoundError(f"there is no {TOKENIZER_FILE} there")

    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, TOKENIZER_FILE))
