"""Updates, a refresh, a rollback and a cleanup at once, with readers running."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.corrections import BAND, GOD, has_learnt
from support.forked import Command, fork
from support.home import labelled, write_lines
from support.reader import PAIRS, read_until
from support.service import AUTHORISED, TOKEN, serving

UPDATES = len(PAIRS)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_every_update_lands_and_no_reader_sees_half_a_release(new_home, builds, postgres, seed):
    chance, is_whole_rollback = random.Random(seed), seed % 3 == 2
    home = new_home(database_url=postgres.new_database() if seed % 2 else None)
    home.ok(*builds[0])
    home.teach(*BAND)
    home.teach(*GOD)
    readers = [fork(read_until, home, home.folder / "stop") for _ in range(2)]

    files = [
        write_lines(home.folder / f"{pair[0]}.jsonl", [labelled(f"We met {name} there.", name, name) for name in pair])
        for pair in PAIRS
    ]
    waiting = [("retrain", "--examples", file) for file in files]
    waiting.append(("rollback",) if is_whole_rollback else ("rollback", "--mention", "Mercury"))
    chance.shuffle(waiting)
    refresh, started = Command(home, *builds[1]), {}
    while waiting or refresh.process.is_alive():
        if waiting:
            started[arguments] = Command(home, *(arguments := waiting.pop()))
        home.ok("cleanup", "--keep", 1)
        time.sleep(chance.random())
    for arguments, command in (started | {("build",): refresh}).items():
        outcome = command.wait()
        assert outcome.code == 0 or (arguments == ("rollback",) and "removed by a cleanup" in outcome.err), outcome.err
    home.ok("cleanup", "--keep", 1)
    (home.folder / "stop").touch()
    for reader in readers:
        reader.join(60)
    assert [reader.exitcode for reader in readers] == [0, 0]

    home.ok("verify")
    examples = [home.json("show", first)["examples"] for first, _ in PAIRS]
    assert list(map(len, examples)) == [1] * UPDATES
    assert sum(each["active"] for (each,) in examples) >= UPDATES - is_whole_rollback
    assert has_learnt(home, BAND)
    assert is_whole_rollback or not has_learnt(home, GOD)


def test_an_open_linker_outlives_the_cleanup_of_its_release(taught, builds, tmp_path):
    home, text = taught.copy(tmp_path), f"{BAND[2][0]} Mercury has a crater."
    linker = home.linker()
    home.ok(*builds[1])
    assert linker.release in home.json("cleanup", "--keep", 1)["releases"]
    for method in linker.methods:
        assert linker.link(text, method=method) == taught.linker().link(text, method=method)


@pytest.mark.slow
def test_rules_and_examples_from_several_workers_land_beside_a_refresh_and_a_rollback(new_home, builds, postgres):
    home, names = new_home(database_url=postgres.new_database(), token=TOKEN), [f"Firm{n}" for n in range(8)]
    home.ok(*builds[0])
    home.teach(*GOD)
    changes = [("/rules", {"kind": "always", "phrase": f"{name} Isle", "entity": "Java (island)"}) for name in names]
    changes += [("/examples", {"text": f"We met [[{name} Ltd|{name}]] there."}) for name in names]
    random.Random(0).shuffle(changes)
    with serving(home, "--workers", 3) as client, ThreadPoolExecutor(4) as pool:
        commands = [Command(home, *builds[1]), Command(home, "rollback", "--mention", "Mercury")]
        replies = []
        for route, body in changes:
            replies.append(pool.submit(client.post, route, json=body, headers=AUTHORISED))
            time.sleep(1)
        assert [reply.result().status_code for reply in replies] == [200] * len(changes)
        assert [command.wait().code for command in commands] == [0, 0]
    assert sorted(rule["id"] for rule in home.json("rule", "list")) == list(range(1, len(names) + 1))
    for name in names:
        assert home.title(f"We met {name} there.", name) == f"{name} Ltd"
        assert home.title(f"On {name} Isle.", f"{name} Isle") == "Java (island)"
    assert not has_learnt(home, GOD)
    assert [release["kind"] for release in home.json("releases")].count("build") == 2
