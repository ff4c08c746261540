"""The archive beside plain linking, in this process: adding, relinking after each kind of change, and asking."""

import json
import shutil
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from benchmarks.sample import DATA, WORK, Rows, built, timed, watch
from mentionary import Archive, Editor, Linker, Rule
from mentionary.io.document_files import DocumentFile, read_documents

_STORIES_A_DAY = 100  # the files have no dates


def measure() -> Rows:
    home = WORK / "archive-home"
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(built(), home)
    news, texts = _news(1)
    linking = watch(home, "link", "--input", news, "--output", WORK / "links.parquet")
    adding = watch(home, "archive", "add", news)
    rows = [_row("link --output", linking), _row("archive add", adding, linking["seconds"])]
    rows.append(_row("archive add, unchanged", watch(home, "archive", "add", news), adding["seconds"]))
    archive, editor, linker = Archive.open(home), Editor.open(home), Linker.open(home)
    twenty = _warm(lambda: list(linker.link_many(texts[:: len(texts) // 20][:20])))
    rows.append(_row("linking 20 stories", {"seconds": twenty}))
    rare, common = (_entity_in(archive, share * len(texts)) for share in (0.01, 0.1))
    asked = {
        "find, 1% of the stories": lambda own: own.find(rare),
        "find, 10% of the stories": lambda own: own.find(common),
        "find, the newest 20": lambda own: own.find(common, limit=20),
        "top": lambda own: own.top(),
        "top --with": lambda own: own.top(with_=rare),
        "top --unknown": lambda own: own.top(unknown=True),
    }
    small = {name: _warm(lambda ask=ask: ask(archive)) for name, ask in asked.items()}
    rows += [_row(name, {"seconds": seconds}, twenty) for name, seconds in small.items()]

    phrases, name = _phrases_in(archive, texts), archive.top(unknown=True, type="person")["unknown_id"][0]
    example = {
        "text": f"They spoke of {phrases[2]}.",
        "links": [{"start": 14, "end": 14 + len(phrases[2]), "title": common}],
    }
    changes = {
        "a rule": lambda: editor.add_rules(Rule("never", phrases[0])),
        "an example": lambda: editor.teach(example),
        "a promoted name": lambda: archive.promote(name),
    }
    editor.add_rules(Rule("never", phrases[3]))
    archive.relink()  # warms this process
    for change, make in changes.items():
        make()
        done = []
        seconds = timed(lambda done=done: done.append(archive.relink()))
        counts = {"documents": done[0].relinked, "changed": len(done[0].changed)}
        rows.append(_row(f"relink after {change}", {"seconds": seconds} | counts, adding["seconds"]))
    editor.remove_catalogue(name="archive")
    archive.relink()
    editor.add_rules(Rule("never", phrases[1]))
    rows.append(_row("relink after a rule, as a command", watch(home, "archive", "relink"), adding["seconds"]))
    rows.append(_row("on disk", {"MB": _megabytes(home), "texts MB": news.stat().st_size // 10**6}))

    shutil.rmtree(home / "archive")
    rows.append(_row("ten times: archive add", watch(home, "archive", "add", _news(10)[0]), adding["seconds"]))
    rows += [
        _row(f"ten times: {name}", {"seconds": _warm(lambda ask=ask: ask(archive))}, small[name])
        for name, ask in asked.items()
    ]
    shutil.rmtree(home)
    return rows


def _row(work: str, measured: dict[str, float], beside: float | None = None) -> dict[str, object]:
    names = "seconds", "documents", "changed", "client MiB", "worker MiB", "MB", "texts MB"
    return {"work": work, "ratio": beside and measured["seconds"] / beside} | {
        name: measured.get(name) for name in names
    }


def _news(copies: int) -> tuple[Path, list[str]]:
    stories = list(read_documents(DocumentFile(DATA / "news"), print))
    with (path := WORK / "archive-news.jsonl").open("w") as file:
        for number in range(copies * len(stories)):
            story, day = stories[number % len(stories)], date(2005, 1, 1) + timedelta(number // _STORIES_A_DAY)
            print(json.dumps({"id": f"{story.id}-{number}", "date": str(day), "text": story.text}), file=file)
    return path, [story.text for story in stories]


def _warm(task: Callable[[], object]) -> float:
    task()
    return median(timed(task) for _ in range(15))


def _entity_in(archive: Archive, documents: float) -> str:
    ranked = archive.top(top_k=2000)
    return ranked["title"][(ranked["documents"] - documents).abs().idxmin()]


def _phrases_in(archive: Archive, texts: list[str]) -> list[str]:
    """Returns the names of places that are in most nearly 1% of the texts."""
    names = archive.top(type="place", top_k=100)["name"]
    counts = {name: sum(name.lower() in text for text in map(str.lower, texts)) for name in names if len(name) > 4}
    return sorted(counts, key=lambda name: abs(counts[name] - len(texts) / 100))[:4]


def _megabytes(home: Path) -> int:
    from deltalake import DeltaTable

    return sum(DeltaTable(home / "archive").get_add_actions().column("size_bytes").to_pylist()) // 10**6
