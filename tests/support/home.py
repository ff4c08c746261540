"""A home, driven through the command line as a user would."""

import io
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from mentionary import Linker
from mentionary.cli import main
from mentionary.linking.opening import open_snapshot
from mentionary.mention_models.shards import stored_model
from mentionary.registry.queries import Registry
from mentionary.settings import load_settings


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def span_of(text, mention):
    start = text.index(mention)
    return start, start + len(mention)


def labelled(text, mention, title):
    start, end = span_of(text, mention)
    return {"text": text, "links": [{"start": start, "end": end, "title": title}]}


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


class Home:
    def __init__(self, folder, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.path, self.settings = folder, folder / "home", settings

    @property
    def variables(self):
        settings = {"home": self.path, **self.settings}
        return {f"MENTIONARY_{name.upper()}": str(value) for name, value in settings.items() if value is not None}

    @contextmanager
    def active(self):
        with mock.patch.dict(os.environ, self.variables):
            yield

    def run(self, *arguments):
        out, err, code = io.StringIO(), io.StringIO(), 0
        argv = mock.patch.object(sys, "argv", ["mentionary", *map(str, arguments)])
        with self.active(), argv, redirect_stdout(out), redirect_stderr(err):
            try:
                main()
            except SystemExit as stop:
                code = stop.code or 0
        return Outcome(code, out.getvalue(), err.getvalue())

    def ok(self, *arguments):
        outcome = self.run(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome.out

    def json(self, *arguments):
        return json.loads(self.ok(*arguments, "--format", "json"))

    def error(self, *arguments):
        outcome = self.run(*arguments)
        assert outcome.code != 0, outcome.out
        assert "Traceback" not in outcome.err
        return outcome.err[outcome.err.index("Error: ") :]

    def start(self, *arguments, prefix=(), **options):
        """In a process, and a process group, of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        # A test run in a shell's background ignores Ctrl-C, and its children would too.
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        command = [*prefix, sys.executable, "-m", "mentionary", *map(str, arguments)]
        return subprocess.Popen(command, env=os.environ | self.variables, **pipes | options)

    def copy(self, folder):
        copy = Home(folder, **self.settings)
        shutil.copytree(self.path, copy.path)
        return copy

    def linker(self, release=None):
        with self.active():
            return Linker.open(release=release)

    def registry(self, create=False):
        with self.active():
            return Registry.open(load_settings(), create)

    def snapshot(self):
        registry = self.registry()
        return open_snapshot(registry, registry.release())

    def kb(self):
        return self.snapshot().kb

    def model(self, word):
        kb = self.kb()
        return stored_model(kb, kb.mention_key(word)).tolist()

    def title(self, text, mention, **options):
        return self.linker().link(text, [span_of(text, mention)], **options).links[0].title

    def example_file(self, mention, title, texts):
        return write_lines(self.folder / "examples.jsonl", [labelled(text, mention, title) for text in texts])

    def teach(self, mention, title, texts):
        return self.ok("retrain", mention, "--examples", self.example_file(mention, title, texts))

    def current(self):
        return next(release for release in self.json("releases") if release["current"])

    def stored(self, pattern="models/*/models-*.pack"):
        return {path.relative_to(self.path): path.read_bytes() for path in self.path.glob(pattern)}
