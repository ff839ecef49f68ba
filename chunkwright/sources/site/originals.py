"""Which URL holds each content. The one in the store wins, so the winner is the same in every crawl."""

from collections import defaultdict
from collections.abc import Collection

from chunkwright.model.record import Summary


class Originals:
    """A content has two keys: the hash of its bytes, and for a web page that of its text, in `stamp`."""

    def __init__(self, held: Collection[Summary]) -> None:
        self._stored = {stored.path for stored in held}
        self._winners: dict[str, str] = {}
        self._keys: dict[str, list[str]] = defaultdict(list)
        self._losers: dict[str, str] = {}  # the key that each lost
        self._retried: set[str] = set()
        for stored in sorted(held, key=lambda stored: (stored.status != "ok", len(stored.path), stored.path)):
            self.claim(stored.path, stored.content_hash, stored.stamp)
        self._losers.clear()

    def claim(self, url: str, *keys: str) -> bool:
        """The URL has this content now, and no other. False if it is a duplicate."""
        self.release(url)
        known = [key for key in keys if key]
        for key in known if url in self._stored else ():
            # Two URLs of one page change together, and the one that was never stored may answer first.
            if (rival := self._winners.get(key)) and rival not in self._stored:
                self.release(rival)
                self._losers[rival] = key
        lost = next((key for key in known if key in self._winners), None)
        winner = self._winners[lost] if lost else url
        for key in known:
            if key not in self._winners:
                self._winners[key] = winner
                self._keys[winner].append(key)
        if lost:
            self._losers[url] = lost
        return not lost

    def lose(self, url: str, key: str) -> None:
        """Its content was not fetched, so it cannot win."""
        self._losers[url] = key

    def release(self, url: str) -> None:
        self._losers.pop(url, None)
        for key in self._keys.pop(url, ()):
            del self._winners[key]

    def heirs(self) -> list[str]:
        """For each content whose winner has gone or changed, a duplicate to take its place, once."""
        heirs: dict[str, str] = {}
        for url in sorted(self._losers.keys() - self._retried, key=lambda url: (len(url), url)):
            if self._losers[url] not in self._winners:
                heirs.setdefault(self._losers[url], url)
        self._retried.update(heirs.values())
        return list(heirs.values())

    def duplicates(self) -> dict[str, str]:
        return {url: self._winners[key] for url, key in sorted(self._losers.items()) if key in self._winners}
