"""Models and tokenizers are named by their Hugging Face repository or folder, and a server as URL#MODEL."""

from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

from chunkwright.model.errors import UsageError

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
CHARACTERS = "chars"
OBJECT_PREFIX = "object:"  # of the name that a store gives the caller's own embedder
MODELS_IN_MEMORY = 8
EMBEDDING_KEY_VARIABLE = "CHUNKWRIGHT_EMBEDDING_KEY"

FolderState = tuple[tuple[str, int, int], ...]


class ModelObject(Protocol):
    def name_beside(self, stored: str) -> str: ...


Model = str | ModelObject  # as the caller gave it


def model_name(model: Model, stored: str) -> str:
    """As a store whose model is `stored` would record it."""
    return canonical_name(model) if isinstance(model, str) else model.name_beside(stored)


def is_object(name: str) -> bool:
    return name.startswith(OBJECT_PREFIX)


def canonical_name(name: str) -> str:
    """One spelling for each model, which means the same from any working directory."""
    if name == CHARACTERS:
        return name
    if is_endpoint(name):
        return endpoint_name(name, "embeddings", EMBEDDING_KEY_VARIABLE)
    return local_name(name, "sentence-transformers")


def is_endpoint(name: str) -> bool:
    return "://" in name


def local_name(name: str, account: str) -> str:
    """`account` is where sentence-transformers looks for a bare name."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve())
    return name if "/" in name else f"{account}/{name}"


def endpoint_name(name: str, route: str, key_variable: str) -> str:
    """No error repeats the URL, which may hold a secret."""
    usage = UsageError("Name the server as URL#MODEL, as in https://example.com/v1#my-model.")
    try:
        url = urlsplit(name)
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0 or not url.fragment:
            raise usage
    except ValueError:
        raise usage from None
    if "@" in url.netloc or url.query:
        raise UsageError(
            "A server's URL is printed, and a store remembers it, so it cannot hold a password or a query. "
            f"Give the key in {key_variable}."
        )
    path = url.path.rstrip("/").removesuffix(f"/{route}") + f"/{route}"
    return url._replace(netloc=url.netloc.lower(), path=path).geturl()


def model_folder(name: str) -> Path | None:
    """Where the model is, if it is on this machine."""
    found = cached_file(name, "modules.json") or cached_file(name, "config.json")
    return found.parent if found else None


def folder_state(name: str) -> FolderState:
    """A download's folder is named for its revision. A user's own can change in place."""
    if not Path(name).is_absolute():
        return ()
    files = (path for path in sorted(Path(name).rglob("*")) if path.is_file())
    return tuple((str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files)


def cached_file(name: str, filename: str) -> Path | None:
    """A model's file where it is on this machine already, found without asking the hub."""
    if Path(name).is_absolute():
        path = Path(name, filename)
        return path if path.is_file() else None

    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, filename)
    return Path(found) if isinstance(found, str) else None


def fetched_file(name: str, filename: str) -> Path | None:
    """A model's file, downloaded if need be, or None where it has no such file."""
    if (found := cached_file(name, filename)) or Path(name).is_absolute():
        return found

    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    if try_to_load_from_cache(name, filename) is not None:  # the hub has said that there is none
        return None
    # The files of one model must be of one revision.
    folder = model_folder(name)
    try:
        return Path(hf_hub_download(name, filename, revision=folder.name if folder else None))
    except LocalEntryNotFoundError as error:
        # A mirror says that there is none with a bare 404. Anything else is no answer.
        if getattr(getattr(error.__cause__, "response", None), "status_code", None) != 404:
            raise
    except EntryNotFoundError:
        pass
    return None


def first_line(error: Exception) -> str:
    """The hub's errors run to a dozen lines of advice."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
