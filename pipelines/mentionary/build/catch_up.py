"""A catch-up applies changed pages to the current release, puts the result to the gate, and publishes it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.artefacts.builds import Build, CaughtUp
from mentionary.build.gate import Contender, Verdict, judge, judge_changes
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.errors import MentionaryError
from mentionary.linking.opening import build_of, open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.publishing import Draft, Superseded, advance_position, publish
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Release
from mentionary.settings import Settings
from mentionary.sources.wikipedia.changes.action_api import ActionApi, Login
from mentionary.sources.wikipedia.changes.change_files import changes_in
from mentionary.sources.wikipedia.changes.page_changes import PageChange
from mentionary.sources.wikipedia.changes.recent_changes import LiveWiki, Round, timestamp_of
from mentionary.sources.wikipedia.folders import find_dump_files
from mentionary.updates.catching_up.applying import Applied, apply_changes, caught_up_of, with_namespaces_of
from mentionary.updates.catching_up.correction_changes import corrections_after
from mentionary.updates.catching_up.page_store import PageStore, has_page_index
from mentionary.updates.examples import printable
from mentionary.updates.preview import Versions
from mentionary.updates.retrain import with_changes

Log = Callable[[str], None]
_KINDS = "new", "edited", "moved", "deleted", "restored", "new redirects"


@dataclass(frozen=True)
class CatchUpOutcome:
    """What a catch-up did, or in a dry run would do."""

    release: Release | None  # the one that it recorded, which the gate may have refused
    applied: Applied
    verdict: Verdict | None  # None if no page was news
    notes: list[str]
    versions: Versions
    position: int | None
    waiting: int = 0

    @property
    def is_change(self) -> bool:
        return self.verdict is not None

    @property
    def summary(self) -> str:
        """Its pages, by what has become of them."""
        return _summary(self.applied)

    def expect_passed(self) -> None:
        """Raises an error if the gate refused it."""
        if self.verdict and self.verdict.reasons:
            cure = (
                f" See `mentionary diff {self.release.id}`. `mentionary promote {self.release.id}` overrides it."
                if self.release
                else ""
            )
            raise Refused(f"The gate refused the changes: {'; '.join(self.verdict.reasons)}.{cure}")

    def to_json(self) -> dict[str, Any]:
        """Returns the document of `catch-up --format json`."""
        is_refused = bool(self.release and self.release.status == "refused")
        return {
            "release": self.release.id if self.release and not is_refused else None,
            "refused": self.release.id if self.release and is_refused else None,
            "gate": self.verdict and asdict(self.verdict),
            "pages": {kind: self.applied.pages[kind] for kind in (*_KINDS, "relinked")} | {"waiting": self.waiting},
            "titles": dict(self.applied.titles),
            "models_trained": len(self.applied.versions),
            "dropped": dict(+self.applied.dropped),
            "position": self.position and timestamp_of(self.position),
            "notes": self.notes,
        }


class Refused(MentionaryError):
    """The gate has kept some changed pages from becoming current."""


class _Request(NamedTuple):
    source: str
    changes: Callable[[Build, Counter[str]], Iterable[PageChange]]  # it is called again if the wiki changes meanwhile
    namespaces: Mapping[str, int] = {}
    covered: tuple[int, int] | None = None  # the times between which these are all the wiki's changes


def catch_up_with_files(registry: Registry, paths: Sequence[Path], dry_run: bool, log: Log) -> CatchUpOutcome:
    """Publishes the pages of some files of MediaWiki's XML as one release."""
    files = find_dump_files(paths, log)
    source = printable(files[0].name) + (f" and {len(files) - 1} more" if len(files) > 1 else "")
    request = _Request(source, lambda build, dropped: changes_in(files, build.live_site, dropped, log))
    return _catch_up(registry, request, dry_run, log)


def api_at(settings: Settings, url: str | None, log: Log) -> ActionApi:
    """Returns the API at an address; by default, the settings'. Their login is for no other address than theirs."""
    if not (url := url or settings.api_url):
        raise MentionaryError("Give files of changed pages, or the wiki's API as --api URL or MENTIONARY_API_URL.")
    user, password = settings.api_user, settings.api_password
    if bool(user) != bool(password):
        raise MentionaryError("Set both MENTIONARY_API_USER and MENTIONARY_API_PASSWORD, or neither.")
    login = Login(user, password) if user and password and settings.api_url in (None, url) else None
    return ActionApi(url, settings.contact, login, log)


def catch_up_with_wiki(
    registry: Registry, api: ActionApi, titles: Sequence[str], skips_gap: bool, dry_run: bool, log: Log
) -> Iterator[CatchUpOutcome]:
    """Publishes what has changed since the current release's position, and yields the outcome of each round.

    It ends at a round that the gate refuses. A dry run has just one, however long the gap is. With `titles`, it
    takes just those pages as they are now, with no wait for them to settle, and the position stays.
    """
    with registry.no_cleanup():
        build = _changeable(registry, current := registry.release())
    wiki, position = LiveWiki(api, build.live_site), current.position or 0
    if titles:
        request = _Request("by title", partial(_given, wiki.titled(titles, _pages_now(registry))), wiki.new_namespaces)
        yield _catch_up(registry, request, dry_run, log)
        return
    if not skips_gap:
        wiki.expect_remembered(position)
    rounds: Iterable[Round] = wiki.rounds(position, registry.settings.settle_seconds, partial(_pages_now, registry))
    if dry_run:
        every = list(rounds)
        rounds = [every[-1]._replace(changes=[change for each in every for change in each.changes], since=position)]
    for changes, since, until, waiting in rounds:
        request = _Request(f"to {timestamp_of(until)}", partial(_given, changes), wiki.new_namespaces, (since, until))
        yield (outcome := replace(_catch_up(registry, request, dry_run, log), waiting=waiting))
        if outcome.verdict and outcome.verdict.reasons:
            return


def together(outcomes: Iterable[CatchUpOutcome]) -> CatchUpOutcome:
    """Returns one outcome for one or more rounds: their sums, and the last release that one of them recorded."""
    return reduce(_joined, outcomes)


def _joined(first: CatchUpOutcome, then: CatchUpOutcome) -> CatchUpOutcome:
    old, new, last = first.applied, then.applied, then if then.is_change else first
    titles = defaultdict[str, list[str]](list, new.titles | old.titles)
    applied = Applied(new.build, old.versions | new.versions, old.pages + new.pages, titles, old.dropped + new.dropped)
    versions = Versions(first.versions.before, then.versions.after)
    notes = list(dict.fromkeys(first.notes + then.notes))
    return CatchUpOutcome(
        last.release, applied, last.verdict, notes, versions, then.position, first.waiting + then.waiting
    )


def _given(changes: list[PageChange], *_: object) -> list[PageChange]:
    return changes


def _changeable(registry: Registry, release: Release) -> Build:
    build = build_of(registry, release)
    if build.is_blank:
        raise MentionaryError("The home has a catalogue and no wiki. Build from a dump first.")
    build.expect_readable()
    if not has_page_index(build):
        raise MentionaryError(
            f"Release {release.id} was built by an earlier Mentionary, which stored no revisions. To catch up, run "
            "`mentionary build DUMP` once: your corrections are kept."
        )
    return build


def _pages_now(registry: Registry) -> PageStore:
    with registry.no_cleanup():  # once its files are open, they outlive one
        build = _changeable(registry, registry.release())
        return PageStore(build, ChangedCorpus.of(build))


def _catch_up(registry: Registry, request: _Request, dry_run: bool, log: Log) -> CatchUpOutcome:
    made_on, applied = None, None
    with registry.no_cleanup(), registry.no_catch_up():
        while True:
            current = registry.release()
            if not (applied and made_on and made_on.has_wiki_of(current)):  # a correction that came first costs little
                start, dropped = with_namespaces_of(_changeable(registry, current), request.namespaces), Counter[str]()
                made_on, applied = current, apply_changes(start, request.changes(start, dropped), log)
                applied.dropped.update(dropped)
            with suppress(Superseded):
                return _publish(registry, current, applied, request, dry_run)


def _publish(
    registry: Registry, current: Release, applied: Applied, request: _Request, dry_run: bool
) -> CatchUpOutcome:
    before, position = cache(partial(open_snapshot, registry, current)), current.position
    # After a rollback meanwhile, the release would lack what lies before these changes.
    if request.covered and request.covered[0] <= (position or 0):
        position = max(position or 0, request.covered[1])
    if not applied.pages:
        if position and position != current.position and not dry_run:
            advance_position(registry, current, position)
        return CatchUpOutcome(None, applied, None, [], Versions(before, before), position)

    changes, rules, catalogue, notes = corrections_after(registry, current, applied)
    if request.namespaces:
        names = ", ".join(request.namespaces)
        notes = [
            f"The wiki has articles in {names} too. Their older pages come with the next build.",
            *notes,
        ]

    def after(with_rules: bool = True) -> Snapshot:
        overrides = with_changes(registry.overrides(current), changes)
        compiled = rules.fingerprint if rules and with_rules else None
        return Snapshot(applied.build, overrides, current.adapted, compiled, catalogue)

    measure = partial(_measure, registry, current, partial(after, with_rules=False))
    verdict, state = judge_changes(registry.settings, caught_up_of(applied.build), current.id, measure)
    verdict.notes += notes
    release = _refused_before(registry, current, state) if verdict.reasons else None
    if not (release or dry_run):
        trained, note = len(applied.versions), f"{request.source}: {_summary(applied)}"
        draft = Draft(
            "catch-up", current, current.base, changes, trained, state.counts["models"] - trained, note, asdict(verdict)
        )
        draft = replace(
            draft,
            rules=rules,
            catalogue=catalogue,
            caught_up=asdict(state),
            position=position,
            versions=list(applied.versions.values()),
        )
        release = publish(registry, replace(draft, status="refused") if verdict.reasons else draft)
    return CatchUpOutcome(
        release, applied, verdict, notes, Versions(before, after), current.position if verdict.reasons else position
    )


def _measure(registry: Registry, current: Release, after: Callable[[], Snapshot]) -> Verdict:
    """Both are measured without the rules, as a build is."""
    report, before = registry.base(current.base).report, open_snapshot(registry, replace(current, rules=None))
    ids = [number for each in before.kb.overrides.references.values() for number in each.examples]
    examples = [each for each in registry.examples(ids) if not each.is_unmarked]
    return judge(registry.settings, Contender(after(), report), Contender(before, report), current.id, examples)


def _refused_before(registry: Registry, current: Release, state: CaughtUp) -> Release | None:
    """A schedule meets the same changes again and again, and they are recorded once."""
    (last,) = registry.releases(limit=1)
    has_same_pages = last.caught_up and last.caught_up["segments"] == state.segments
    return last if has_same_pages and (last.status, last.parent) == ("refused", current.id) else None


def _summary(applied: Applied) -> str:
    return ", ".join(f"{applied.pages[kind]:,} {kind}" for kind in _KINDS if applied.pages[kind])
