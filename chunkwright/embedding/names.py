"""Models and tokenizers are named by their Hugging Face repository, or by a folder."""

from pathlib import Path

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
CHARACTERS = "chars"


def canonical_name(name: str) -> str:
    """One spelling for each model, which means the same from any working directory."""
    if name == CHARACTERS:
        return name
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve())
    # sentence-transformers looks for a bare name under its own account.
    return name if "/" in name else f"sentence-transformers/{name}"


def cached_file(name: str, filename: str) -> Path | None:
    """A model's file where it is on this machine already, found without asking the hub."""
    if Path(name).is_absolute():
        path = Path(name, filename)
        return path if path.is_file() else None

    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, filename)
    return Path(found) if isinstance(found, str) else None


def first_line(error: Exception) -> str:
    """The hub's errors run to a dozen lines of advice."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
