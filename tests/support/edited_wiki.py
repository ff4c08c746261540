"""A wiki in memory that can be edited, and that writes its own dumps and exports."""

from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

from mentionary.sources.wikipedia.changes.recent_changes import timestamp_of
from support.dumps import TOPICS, header, topical_sentence

NAMESPACES = {6: "File", 100: "Product", 118: "Draft"}
START = 1_700_000_000


@dataclass(frozen=True)
class StoredPage:
    id: int
    title: str
    text: str
    revision: int
    time: int

    @property
    def namespace(self):
        return namespace_of(self.title)

    @property
    def redirect(self):
        return self.text.removeprefix("#REDIRECT [[").removesuffix("]]") if self.text.startswith("#REDIRECT") else None


def namespace_of(title):
    return next((number for number, name in NAMESPACES.items() if title.startswith(f"{name}:")), 0)


def page_xml(*revisions):
    last = revisions[-1]
    redirect = f"<redirect title={quoteattr(last.redirect)} />" if last.redirect else ""
    body = "".join(
        f"<revision><id>{each.revision}</id><timestamp>{timestamp_of(each.time)}</timestamp>"
        f"<text>{escape(each.text)}</text></revision>"
        for each in revisions
    )
    return (
        f"<page><title>{escape(last.title)}</title><ns>{last.namespace}</ns><id>{last.id}</id>{redirect}{body}</page>\n"
    )


def write_export(path, *pages, wiki="testwiki"):
    path.write_text(header(wiki, namespaces=NAMESPACES) + "".join(pages) + "</mediawiki>\n", encoding="utf-8")
    return path


class EditedWiki:
    """Each change takes a second. `rows` are its recent changes, as the API lists them."""

    def __init__(self, pages):
        self.pages, self.deleted, self.rows, self.history, self.qids = {}, {}, [], [], {}
        self.now, self._last_page = START, 0
        for title, text in pages.items():
            self.edit(title, text)
        self.exported = len(self.history)

    def edit(self, title, text):
        is_new = title not in self.pages
        self._last_page += is_new
        page = self._store(self._last_page if is_new else self.pages[title].id, title, text)
        self._list("new" if is_new else "edit", page, revid=page.revision)
        return page

    def move(self, old, new, redirect=True):
        if new in self.pages:
            self.delete(new)
        page = self.pages.pop(old)
        self._store(page.id, new, page.text)
        if redirect:
            self._last_page += 1
            self._store(self._last_page, old, f"#REDIRECT [[{new}]]")
        self._list(
            "log",
            page,
            logtype="move",
            logaction="move",
            logparams={"target_ns": namespace_of(new), "target_title": new},
        )

    def delete(self, title):
        self.now += 1
        page = self.deleted[title] = self.pages.pop(title)
        self.rows = [row for row in self.rows if row["type"] == "log" or row["pageid"] != page.id]
        self._list("log", page, logtype="delete", logaction="delete", pageid=0)

    def restore(self, title):
        self.now += 1
        page = self.pages[title] = self.deleted.pop(title)
        self._list("log", page, logtype="delete", logaction="restore")

    def dump(self, path):
        return write_export(path, *map(page_xml, sorted(self.pages.values(), key=lambda page: page.id)))

    def export(self, path):
        """Every revision since the last export, as a daily dump has them."""
        by_id = {}
        for page in self.history[self.exported :]:
            by_id.setdefault(page.id, []).append(page)
        self.exported = len(self.history)
        return write_export(path, *(page_xml(*revisions) for revisions in by_id.values()))

    def _store(self, page_id, title, text):
        self.now += 1
        page = self.pages[title] = StoredPage(page_id, title, text, len(self.history) + 1, self.now)
        self.history.append(page)
        return page

    def _list(self, kind, page, **more):
        row = {"type": kind, "ns": page.namespace, "title": page.title, "pageid": page.id, "revid": 0, "time": self.now}
        self.rows.append(row | more)


TITLES = [*TOPICS, "Java", "Mercury", "Ada Lovelace", "Paris, Texas", "Red Sea", "Sea", "Oslo", "Cat", "Jaguar (band)"]
TITLES += [f"Topic {number}" for number in range(16)]


def random_text(chance):
    kind = chance.random()
    if kind < 0.15:
        return f"#REDIRECT [[{chance.choice(TITLES)}]]"
    if kind < 0.25:
        return (
            "It may mean:\n"
            + "".join(f"* [[{title}]], a thing\n" for title in chance.sample(TITLES, 3))
            + "{{disambiguation}}"
        )
    sentences = []
    for title in chance.sample(TITLES, chance.randrange(1, 8)):
        name = title.partition(" (")[0]
        shown = chance.choice(
            [f"[[{title}]]", f"[[{title}|{name}]]", f"[[{title}|{name}]]", f"[[{title}|{name.lower()}]]", name]
        )
        sentences.append(topical_sentence(chance, chance.choice(list(TOPICS)), shown))
    return " ".join(sentences) + chance.choice(["", "\n[[Category:1815 births]]", "\n* [[Oslo]]"])


def random_wiki(chance):
    return EditedWiki({title: random_text(chance) for title in chance.sample(TITLES, 22)})


def change_at_random(wiki, chance, deletes):
    """A file cannot say that a page was deleted, so without `deletes` a page goes by moving among the drafts."""
    kind, title, other = chance.random(), chance.choice(list(wiki.pages)), chance.choice(TITLES)
    if kind < 0.3:
        wiki.edit(other, random_text(chance))
    elif kind < 0.6:
        sentences = wiki.pages[title].text.split(". ")
        sentences[chance.randrange(len(sentences))] = topical_sentence(chance, "Jaguar", f"[[{other}]]")[:-1]
        wiki.edit(title, ". ".join(sentences))
    elif kind < 0.8 and title != other:
        wiki.move(title, other, redirect=chance.random() < 0.7)
    elif kind < 0.9 and deletes:
        wiki.delete(title)
    elif deletes and (gone := sorted(wiki.deleted.keys() - wiki.pages.keys())):
        wiki.restore(chance.choice(gone))
    else:
        wiki.move(title, f"Draft:{wiki.now}", redirect=False)
