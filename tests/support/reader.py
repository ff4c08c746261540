"""A reader that opens the current release again and again, in a process of its own."""

import time

from support.corrections import ISLAND

# Each update teaches a pair, so a reader must see both or neither.
PAIRS = [(f"Alpha{number}", f"Beta{number}") for number in range(6)]
_NAMES = " ".join(f"We met {name} there." for pair in PAIRS for name in pair)


def read_until(home, stop):
    answers = {}
    while not stop.exists() or len(answers) < 2:
        linker = home.linker()
        time.sleep(0.05)
        titles = {link.title for text in (ISLAND, _NAMES) for link in linker.link(text, threshold=0)}
        assert "Java (island)" in titles
        assert all((first in titles) == (second in titles) for first, second in PAIRS), titles
        assert answers.setdefault(linker.release, titles) == titles
