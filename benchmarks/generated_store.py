"""A store of generated Chinese and English chunks, whose words follow Zipf's law, with random vectors."""

from dataclasses import replace
from itertools import product

import numpy as np

from chunkwright.model.account import Account
from chunkwright.model.blocks import Box
from chunkwright.model.chunk import Chunk
from chunkwright.model.record import DocumentRecord
from chunkwright.store import Written, open_store
from chunkwright.sync.settings import DEFAULTS

CHUNKS_A_FILE = 200
VOCABULARY = 40_000
WORDS_A_CHUNK = 110
HAN_CHARACTERS = 3_500
COMMONEST_ENGLISH = ["the", "of", "and", "to", "a", "in", "is", "that", "for", "it", "as", "with", "on", "by"]


class Language:
    def __init__(self, words, space, comma):
        self._words, self._space, self._comma = np.array(words, dtype=object), space, comma

    def text(self, random, length):
        words = self._words[zipf(random, len(self._words), length)].tolist()
        return self._comma.join(self._space.join(words[at : at + 8]) for at in range(0, length, 8))


def zipf(random, size, count):
    """Ranks from 0, each about as likely as 1 / (rank + 2.5)."""
    return (2 * (1 + size / 2) ** random.random(count) - 2).astype(int)


def languages():
    random = np.random.default_rng(0)
    # A few characters are in many words, as in real Chinese, and the commonest words are one character.
    lengths = [1] * 20 + random.choice([1, 2, 3, 4], VOCABULARY - 20, p=[0.05, 0.7, 0.15, 0.1]).tolist()
    chinese = ["".join(chr(0x4E00 + at) for at in zipf(random, HAN_CHARACTERS, n)) for n in lengths]
    syllables = ["".join(letters) for letters in product("bdfgklmnprtv", "aiou")]
    english = COMMONEST_ENGLISH + ["".join(parts) for parts in product(syllables, repeat=3)][:VOCABULARY]
    return Language(chinese, "", "，"), Language(english, " ", ", ")


def questions(count):
    random, both = np.random.default_rng(1), languages()
    return [both[n % 2].text(random, 12) for n in range(count)]


def grow_store(path, chunk_count, model, dimensions):
    """Adds the files that the store lacks, so an interrupted or a smaller build is carried on."""
    store, both = open_store([str(path)], create=True), languages()
    store.configure(replace(DEFAULTS, model=model, dimensions=dimensions))
    held = len(store.summaries())
    for number in range(held, -(-chunk_count // CHUNKS_A_FILE)):
        random = np.random.default_rng([2, number])
        record, chunks = _document(number, both[number % 2], random)
        vectors = random.standard_normal((len(chunks), dimensions), np.float32)
        store.write(
            [Written(record, chunks, {c.ordinal: (c.id, v) for c, v in zip(chunks, vectors, strict=True)})]
        )
    store.close()


def _document(number, language, random):
    file = {"doc_id": f"{number:016}", "revision": "1", "source": "generated", "file": f"{number}.pdf"}
    file |= {"title": language.text(random, 4), "file_type": "pdf", "file_size": 1, "meta": {}}
    file["modified"] = "2024-01-01T00:00:00+00:00"
    plain = {
        "kind": "text",
        "pages": (1,),
        "anchor": None,
        "boxes": (Box(1, 72, 72, 540, 300),),
        "images": (),
    }
    plain |= {"layout": "single-column", "table": None, "ocr": None, "tokens": 200}
    sections = [(language.text(random, 3),) for _ in range(CHUNKS_A_FILE // 5)]
    texts = [language.text(random, WORDS_A_CHUNK) for _ in range(CHUNKS_A_FILE)]
    chunks = [
        Chunk(id=f"{number}-{n}", ordinal=n, text=text, section=sections[n // 5], **file, **plain)
        for n, text in enumerate(texts)
    ]
    health = {
        "status": "ok",
        "cause": None,
        "stale": False,
        "unread": (),
        "set_aside": (),
        "account": Account(),
    }
    counts = {"page_count": 1, "chunk_count": len(chunks), "vector_count": 0}
    return DocumentRecord(path=file["file"], content_hash="1", **file, **health, **counts), chunks
