"""The default model's tokenizer in tiktoken: the same ids, for about half the loading time and memory.

Most of its file is a list of merges that says nothing new: it has every way to make each token of two
others, in the order of the tokens' ids. tiktoken merges by those ids alone. Proving that of a file takes
longer than loading it, so the tests prove it of the files listed here.
"""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path

PROVEN_FILES = {
    25_301_672: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f"
}  # SHA-256, by size
LONGEST_TEXT = 100_000  # tiktoken's patterns run out of stack on much longer runs of one kind of character

Ids = Callable[[str], list[int]]


def ranked_ids(file: Path, fallback: Ids) -> Ids | None:
    """None for a file that is not proven. `fallback` gets the rare texts that tiktoken might misread."""
    if not (digest := PROVEN_FILES.get(file.stat().st_size)):
        return None
    with file.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != digest:
            return None

    from tiktoken import Encoding

    settings = json.loads(file.read_bytes().partition(b'"merges":')[0] + b'"merges": []}}')
    pattern = settings["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    ranks = _by_bytes(settings["model"]["vocab"])
    encoding = Encoding(file.name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    added = {token["content"]: token["id"] for token in settings["added_tokens"]}
    first, _, last = settings["post_processor"]["single"]
    start, end = (added[mark["SpecialToken"]["id"]] for mark in (first, last))
    # Added tokens are matched before any merging, and a byte that the vocabulary lacks is dropped.
    lacking = [byte for byte in (bytes([value]) for value in range(256)) if byte not in ranks]
    unusual = re.compile(b"|".join(map(re.escape, [*map(str.encode, added), *lacking])))

    def ids(text: str) -> list[int]:
        if len(text) > LONGEST_TEXT or unusual.search(text.encode()):
            return fallback(text)
        return [start, *encoding.encode_ordinary(text), end]

    return ids


def _by_bytes(vocabulary: dict[str, int]) -> dict[bytes, int]:
    """The file spells a visible byte as itself, and the others with the characters from U+0100 on."""
    hidden = [*range(33), *range(127, 161), 173]
    table = [*range(256), *hidden]
    return {token.translate(table).encode("latin-1"): rank for token, rank in vocabulary.items()}
