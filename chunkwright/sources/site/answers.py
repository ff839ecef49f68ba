"""What the answers of a whole crawl mean for the store. Where there is doubt, a document stays."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from chunkwright.model.record import Summary
from chunkwright.model.report import Outcome
from chunkwright.sources.site.state import FORBIDDEN, Visit
from chunkwright.sources.site.urls import Scope, root_of, url_of

# So many documents, and most of their site's, that become one page look like a sign-in or an apology.
MANY = 10
ALL_GONE = "the site answers 404 or 410 for its pages, and nothing shows that it is well, so none was removed"


class Answers:
    def __init__(self, scope: Scope, held: Collection[str]) -> None:
        self._scope, self._held = scope, held
        self._starts = set(map(url_of, scope.starts))
        self._without_content: dict[str, Visit] = {}
        self._answered: set[str] = set()
        self.live_urls: dict[str, str] = {}  # for each site, one that answered

    def note(self, visit: Visit) -> None:
        self._answered.add(visit.url)
        if visit.kind in ("content", "same"):
            self._without_content.pop(visit.url, None)
        else:
            self._without_content[visit.url] = visit
        if is_alive(visit) and (root_of(visit.url) not in self.live_urls or visit.url in self._starts):
            self.live_urls[root_of(visit.url)] = visit.url

    def stored(self, kind: str) -> list[str]:
        return sorted(
            url for url, visit in self._without_content.items() if visit.kind == kind and url in self._held
        )

    def replaced(
        self, present: Collection[str], duplicates: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """Stored URLs whose content is now under another: those to remove, and why others are kept."""
        successors = {url: winner for url, winner in duplicates.items() if url in self._held}
        for url in self.stored("moved"):
            end, permanent = self._end_of(url)
            if (
                permanent
                and end not in self._without_content
                and (end := duplicates.get(end, end)) in present
            ):
                successors[url] = end
        sizes, crowds = Counter(map(root_of, self._held)), Counter(successors.values())
        kept = {
            url: f"it now shows {end}, as most of its site does; `remove` drops it if that is meant"
            for url, end in successors.items()
            if crowds[end] >= MANY and 2 * crowds[end] > sizes[root_of(url)]
        }
        return [url for url in successors if url not in kept], kept

    def stale(self) -> dict[str, str]:
        """Stored URLs that gave no content, with the causes."""
        return {url: self._cause(url) for kind in ("failed", "passed", "moved") for url in self.stored(kind)}

    def failures(self) -> Iterator[Outcome]:
        """Of start URLs, and of whole sites. No record is kept of these."""
        for url in sorted(self._starts):
            end = self._end_of(url)[0]
            visit = self._without_content.get(end)
            is_lost = end != url and end not in self._answered
            if is_lost or (visit and not is_alive(visit) and visit.kind != "unchecked"):
                yield Outcome.failure(url, self._cause(url))
            elif visit and visit.kind == "passed" and visit.cause:
                yield Outcome.failure(url, visit.cause)
        for root, cause in self._unchecked(needed=True).items():
            yield Outcome.failure(root, cause)

    def broken(self) -> list[Outcome]:
        links = [
            Outcome.failure(url, self._cause(url) + (visit.referrer and f", linked from {visit.referrer}"))
            for url, visit in sorted(self._without_content.items())
            if url not in self._held
            and url not in self._starts
            and (visit.kind in ("gone", "failed") or self._is_in_a_loop(url))
        ]
        return links + [Outcome.failure(root, cause) for root, cause in self._unchecked(needed=False).items()]

    def skipped(self) -> int:
        return sum(
            visit.kind in ("passed", "withdrawn")
            for url, visit in self._without_content.items()
            if url not in self._held
        )

    def _unchecked(self, *, needed: bool) -> dict[str, str]:
        """Sites that were given up: those with a start URL or a stored document unchecked, or the others."""
        ends = {self._end_of(url)[0] for url in self._starts}
        visits = [visit for visit in self._without_content.values() if visit.kind == "unchecked"]
        ours = {root_of(visit.url) for visit in visits if visit.url in self._held or visit.url in ends}
        causes = {root_of(visit.url): f"the site was given up: {visit.cause}" for visit in visits}
        return {root: cause for root, cause in sorted(causes.items()) if (root in ours) == needed}

    def _end_of(self, url: str) -> tuple[str, bool]:
        """Where its redirects lead, and whether all of them are permanent."""
        passed, permanent = set(), True
        while url not in passed and (visit := self._without_content.get(url)) and visit.kind == "moved":
            passed.add(url)
            url, permanent = url_of(visit.target), permanent and visit.permanent
        return url, permanent

    def _is_in_a_loop(self, url: str) -> bool:
        return (
            visit := self._without_content.get(self._end_of(url)[0])
        ) is not None and visit.kind == "moved"

    def _cause(self, url: str) -> str:
        if self._is_in_a_loop(url):
            return "it redirects in a loop"
        end, permanent = self._end_of(url)
        cause = (
            visit.cause
            if (visit := self._without_content.get(end))
            else ""
            if end in self._answered
            else "not followed"
        )
        if end == url:
            return cause
        if not self._scope.covers(end):
            return f"it redirects to {end}, outside the crawl; see --domain"
        return f"it redirects {'' if permanent else 'for now '}to {end}{cause and ': '}{cause}"


class Originals:
    """Which URL holds each content. The one in the store wins, so the winner is the same in every crawl.

    A content has two keys: the hash of its bytes, and for a web page that of its text, in `stamp`.
    """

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

    def replacements(self) -> list[str]:
        """For each content whose winner has gone or changed, a duplicate to take its place, once."""
        replacements: dict[str, str] = {}
        for url in sorted(self._losers.keys() - self._retried, key=lambda url: (len(url), url)):
            if self._losers[url] not in self._winners:
                replacements.setdefault(self._losers[url], url)
        self._retried.update(replacements.values())
        return list(replacements.values())

    def duplicates(self) -> dict[str, str]:
        return {url: self._winners[key] for url, key in sorted(self._losers.items()) if key in self._winners}


def is_alive(visit: Visit) -> bool:
    return visit.kind in ("content", "same", "passed") or (
        visit.kind == "withdrawn" and visit.cause != FORBIDDEN
    )
