"""The settings that shape content: those asked for, else those a store remembers, else the defaults."""

from dataclasses import replace
from pathlib import Path

from chunkwright.embedding.names import (
    DEFAULT_MODEL,
    Model,
    canonical_name,
    is_endpoint,
    is_object,
    model_name,
)
from chunkwright.model.declaration import Request
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.options import OWN_STRATEGY
from chunkwright.model.paths import PathLike
from chunkwright.model.record import StoreSettings

DEFAULTS = StoreSettings(model=DEFAULT_MODEL, tokenizer=DEFAULT_MODEL)


def resolve_settings(
    stored: StoreSettings | None, wanted: Model | None, request: Request | None = None
) -> StoreSettings:
    current = stored or DEFAULTS
    settings = request.over(current) if request else current
    if not isinstance(settings.strategy, str):
        settings = replace(settings, strategy=OWN_STRATEGY)
    if request and callable(request.given.get("transform")):
        settings = replace(settings, transformed=True)
    model = model_name(wanted, current.model) if wanted else current.model
    if request and request.given.get("tokenizer"):
        tokenizer = canonical_name(settings.tokenizer)
    elif is_endpoint(model) or is_object(model):  # neither lends a tokenizer
        tokenizer = current.tokenizer
    else:
        tokenizer = model if current.tokenizer == current.model else current.tokenizer
    if settings.overlap > settings.max_tokens // 2:
        raise UsageError(
            f"--overlap ({settings.overlap}) may be at most half of --max-tokens ({settings.max_tokens})."
        )
    return replace(settings, model=model, tokenizer=tokenizer)


def read_dictionary(file: PathLike) -> list[str]:
    from chunkwright.ingest.decoding import decoded  # a search should not wait for chardet

    try:
        lines = decoded(Path(file).expanduser().read_bytes()).splitlines()
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the dictionary {file}: {error}") from error
    except ReadError as error:
        raise UsageError(f"Cannot tell the encoding of the dictionary {file}; save it as UTF-8.") from error
    return [line for line in lines if not line.startswith("#")]
