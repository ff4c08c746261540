"""A wiki lists which pages have changed, and then gives each as it is now. So an edit that was undone is never read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple, Protocol
from urllib.parse import quote

from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.changes.action_api import ActionApi, Reply
from mentionary.sources.wikipedia.changes.page_changes import PageChange
from mentionary.sources.wikipedia.dump_pages import Page, first_target, number_in, seconds_of
from mentionary.sources.wikipedia.site import Site

# A row can be listed later than its time says, so each listing goes back a little.
_OVERLAP_SECONDS = 300
# A long gap is taken in rounds, each of which is published. That is what a kill can lose.
_ROWS_A_ROUND = 5000
_PAGES_A_REQUEST, _MAX_LIST_BYTES = 50, 5000
_LOGS = "move", "delete", "merge", "import"
_HIDING = "revision", "event"  # actions of the deletion log that delete no page


class KnownPages(Protocol):
    """What a release knows of its wiki's pages."""

    def revisions_of(self, page_ids: list[int]) -> list[int]:
        """Returns the revision of each page, or 0 if it is not there."""

    def ids_of(self, titles: list[str]) -> list[int]:
        """Returns the page that has each title, or 0."""


class Round(NamedTuple):
    """Some pages as they are now. With them, a release that was whole up to `since` is whole up to `until`."""

    changes: list[PageChange]
    since: int
    until: int
    waiting: int  # the pages that have not settled yet


class Forgotten(MentionaryError):
    """The wiki no longer lists all that has changed since some time."""


class _Event(NamedTuple):
    time: int
    page_id: int
    revision: int  # 0 for an entry of a log
    titles: tuple[str, ...]  # of such an entry


class LiveWiki:
    """The wiki behind an API, which has to be the one that a site describes."""

    def __init__(self, api: ActionApi, site: Site) -> None:
        self._api = api
        with self._expecting_mediawiki():
            reply = next(api.query(meta="siteinfo", siprop="general|namespaces|extensions"))
            general, namespaces = reply["query"]["general"], reply["query"]["namespaces"].values()
            name, self.now = str(general["wikiid"]), _time_of(reply)
            self._marks_pages = any(
                each.get("name") == "Disambiguator" for each in reply["query"].get("extensions", ())
            )
            content = {str(each["name"]): int(each["id"]) for each in namespaces if each.get("content")}
        if site.name not in (name, name.rpartition("-")[0]):  # the id has any prefix of its tables
            raise MentionaryError(
                f"{api.url} is the API of {name:.80}, but the home holds {site.name}. Give that wiki's."
            )
        self.new_namespaces = {name: number for name, number in content.items() if not site.holds_articles(number)}
        self._site = site.with_articles_in(self.new_namespaces)

    def titled(self, titles: Sequence[str], known: KnownPages) -> list[PageChange]:
        """Returns the pages that have some titles, and what has become of those that had them."""
        normal = [self._site.article_title(each.removeprefix(self._site.article_url)) for each in titles]
        if None in normal:
            raise MentionaryError(f"{titles[normal.index(None)]!r:.80} cannot be the title of an article.")
        wanted = [each for each in normal if each]
        holders = known.ids_of(wanted)
        with self._expecting_mediawiki():
            pages = self._fetch(wanted, set(holders))
        found = {each.page.title for each in pages.values()}
        if missing := [
            title for title, holder in zip(wanted, holders, strict=True) if not holder and title not in found
        ]:
            raise MentionaryError(f"The wiki has no page {missing[0]!r:.80}. Check its spelling and its capitals.")
        return list(pages.values())

    def expect_remembered(self, position: int) -> None:
        """Raises `Forgotten` if something has changed since a time, and before the oldest change that is listed."""
        with self._expecting_mediawiki():
            rows = next(self._api.query(list="recentchanges", rcdir="newer", rcprop="timestamp", rclimit=1))
            oldest = min((seconds_of(each["timestamp"]) for each in rows["query"]["recentchanges"]), default=self.now)
            if oldest - position > 1 and self._has_changed_within(position + 1, oldest - 1):
                since = f"the release is of {timestamp_of(position)}" if position else "the release's dump has no times"
                raise Forgotten(
                    f"The gap is longer than the wiki remembers: it lists changes from {timestamp_of(oldest)} on, but "
                    f"{since}. Build from a newer dump, or go on without what lies between by --skip-gap."
                )

    def rounds(self, position: int, settling: int, known: Callable[[], KnownPages]) -> Iterator[Round]:
        """Yields the changes from a position on that have stood for some seconds. Each round asks what is known."""
        settled, events, is_held_up = self.now - settling, list[_Event](), False
        for event in chain(self._events(max(0, position - _OVERLAP_SECONDS), settled), [None]):
            if event is None or (len(events) >= _ROWS_A_ROUND and event.time > events[-1].time):
                with self._expecting_mediawiki():
                    changes, waiting, held_from = self._settled_pages(events, settled, known())
                reached = min(events[-1].time if event else settled, held_from - 1)
                until = position if is_held_up else max(position, reached)
                yield Round(changes, position, until, waiting)
                position, events, is_held_up = until, [], is_held_up or held_from <= settled
            events += [event] if event else []

    def _settled_pages(
        self, events: list[_Event], settled: int, known: KnownPages
    ) -> tuple[list[PageChange], int, int]:
        """Also returns how many have to wait, and the time of the first event that has to be listed again for them."""
        revisions = known.revisions_of([each.page_id for each in events])
        events = [each for each, known_one in zip(events, revisions, strict=True) if not 0 < each.revision <= known_one]
        titles = list(dict.fromkeys(title for each in events for title in each.titles))
        pages = self._fetch(titles, {*(each.page_id for each in events), *known.ids_of(titles)})
        # Listed last, so that it has all that the fetched pages show.
        recent = list(self._events(settled + 1)) if pages else []
        titles += [title for each in recent for title in each.titles]
        holders = dict(zip(titles, known.ids_of(titles), strict=True))
        holders_now = {each.page.title: page_id for page_id, each in pages.items()}

        def pages_of(event: _Event) -> set[int]:
            return {event.page_id, *(by.get(title, 0) for title in event.titles for by in (holders, holders_now))} - {0}

        waiting = {page_id for page_id, each in pages.items() if each.page.edited > settled}.union(
            *map(pages_of, recent)
        )
        # A move is made whole or not at all: the page, the redirect that it leaves, and whatever was in its way.
        moves = [pages_of(each) for each in events if each.titles]
        while more := set().union(*(each for each in moves if not waiting.isdisjoint(each))) - waiting:
            waiting |= more
        edited_again = {each.page_id for each in recent if each.revision}
        held = (each for each in events if not waiting.isdisjoint(pages_of(each)))
        held_from = min(
            (each.time for each in held if each.titles or each.page_id not in edited_again), default=settled + 1
        )
        return (
            [each for page_id, each in pages.items() if page_id not in waiting],
            len(waiting & pages.keys()),
            held_from,
        )

    def _events(self, first: int, last: int | None = None) -> Iterator[_Event]:
        """Yields what has happened to articles. It takes all namespaces, or it would miss a draft's move."""
        bounds = {"rcstart": timestamp_of(first)} | ({} if last is None else {"rcend": timestamp_of(last)})
        listing = {
            "rcdir": "newer",
            "rctype": "edit|new|log",
            "rcprop": "title|ids|timestamp|loginfo",
            "rclimit": "max",
        }
        with self._expecting_mediawiki():
            for reply in self._api.query(list="recentchanges", **listing, **bounds):
                yield from filter(None, map(self._event_in, reply["query"]["recentchanges"]))

    def _event_in(self, row: Reply) -> _Event | None:
        if "ns" not in row:  # it has been hidden
            return None
        time, page_id, is_article = (
            seconds_of(row["timestamp"]),
            int(row.get("pageid", 0)),
            self._site.holds_articles(row["ns"]),
        )
        if row["type"] != "log":
            return _Event(time, page_id, int(row["revid"]), ()) if is_article else None
        if row.get("logtype") not in _LOGS or row.get("logaction") in _HIDING:
            return None
        given = row.get("logparams") or {}
        places = [
            (row["ns"], row["title"]),
            *((given.get(f"{name}_ns", -1), given.get(f"{name}_title")) for name in ("target", "dest")),
        ]
        titles = tuple(str(title) for namespace, title in places if title and self._site.holds_articles(namespace))
        return _Event(time, page_id, 0, titles) if titles else None

    def _has_changed_within(self, first: int, last: int) -> bool:
        """A quiet wiki's oldest listed change may well be its first since. Revisions and logs are kept for good."""
        start, end, namespaces = (
            timestamp_of(first),
            timestamp_of(last),
            "|".join(map(str, self._site.article_namespaces)),
        )
        edits = {
            "list": "allrevisions",
            "arvdir": "newer",
            "arvstart": start,
            "arvend": end,
            "arvnamespace": namespaces,
        }
        logs = {"list": "logevents", "ledir": "newer", "lestart": start, "leend": end, "lelimit": 1}
        queries: list[Reply] = [
            edits | {"arvprop": "ids", "arvlimit": 1},
            *(logs | {"letype": each} for each in ("move", "delete")),
        ]
        return any(reply["query"].get(each["list"], True) for each in queries for reply in self._api.query(**each))

    def _fetch(self, titles: Sequence[str], page_ids: set[int]) -> dict[int, PageChange]:
        pages = {each.page.id: each for some in _lists(titles) for each in self._pages(titles=some)}
        rest = map(str, sorted(page_ids - pages.keys() - {0}))
        return pages | {each.page.id: each for some in _lists(rest) for each in self._pages(pageids=some)}

    def _pages(self, **named: str) -> Iterator[PageChange]:
        """A reply stops at a size, and the next one then has the rest of the same pages."""
        pages, wanted = defaultdict[int, Reply](dict), {"rvprop": "ids|timestamp|content", "rvslots": "main"}
        for reply in self._api.query(
            prop="revisions|info|pageprops", ppprop="wikibase_item|disambiguation", **wanted, **named
        ):
            for page in reply["query"]["pages"]:
                if page.get("pageid"):
                    pages[int(page["pageid"])] |= page | {"observed": _time_of(reply)}
        return filter(None, (self._change_of(page_id, page) for page_id, page in pages.items()))

    def _change_of(self, page_id: int, page: Reply) -> PageChange | None:
        gone = PageChange(Page(page_id, str(page.get("title", "")), None, ""), True, page["observed"])
        if page.get("missing") or not self._site.holds_articles(page["ns"]):
            return gone
        revision, props = page["revisions"][0], page.get("pageprops") or {}
        if not isinstance(text := revision["slots"]["main"].get("content"), str):  # it has been hidden
            return None
        stamp, redirect = (int(revision["revid"]), seconds_of(revision["timestamp"])), None
        if page.get("redirect") and not (redirect := self._site.article_title(first_target(text))):
            return gone._replace(page=Page(page_id, page["title"], None, "", *stamp))
        qid = number_in(str(props.get("wikibase_item", "")).removeprefix("Q")) or None
        is_disambiguation = "disambiguation" in props or (False if self._marks_pages else None)
        own = Page(page_id, _storable(page["title"]), redirect, "" if redirect else _storable(text), *stamp)
        return PageChange(own, False, page["observed"], qid, is_disambiguation)

    @contextmanager
    def _expecting_mediawiki(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise self._api.no_mediawiki() from error


def timestamp_of(seconds: int) -> str:
    """Returns a time as MediaWiki writes it."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _storable(text: str) -> str:
    """JSON can hold half of a surrogate pair."""
    return text.encode(errors="replace").decode()


def _time_of(reply: Reply) -> int:
    """Goes by the wiki's own clock, which need not agree with this machine's."""
    return seconds_of(reply.get("curtimestamp", "")) or int(datetime.now(UTC).timestamp())


def _lists(names: Iterable[str]) -> Iterator[str]:
    """Yields some names, joined as the API takes them, so many at a time as fit into a request."""
    some, size = list[str](), 0
    for name in names:
        if len(some) == _PAGES_A_REQUEST or (some and size + len(quote(name)) > _MAX_LIST_BYTES):
            yield "|".join(some)
            some, size = [], 0
        some, size = [*some, name], size + len(quote(name))
    if some:
        yield "|".join(some)
