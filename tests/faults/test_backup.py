"""The backup and restore of the operations page."""

import shutil
import subprocess

from support.corrections import BAND, GOD, has_learnt


def test_a_restored_backup_gives_the_same_answers(new_home, builds, postgres):
    home, restored = (new_home(database_url=postgres.new_database()) for _ in range(2))
    home.ok(*builds[0])
    home.teach(*BAND)
    text, file = f"{BAND[2][0]} Mercury has a crater.", home.folder / "registry.dump"
    expected = home.linker().link(text, top_k=5, explain=True), home.json("releases"), home.json("show", "Java")

    urls = [each.settings["database_url"] for each in (home, restored)]
    subprocess.run([postgres.programs / "pg_dump", "--format=custom", f"--file={file}", urls[0]], check=True)
    home.teach(*GOD)  # between the two steps
    shutil.copytree(home.path, restored.path, ignore=shutil.ignore_patterns("downloads", "scratch"))
    shutil.rmtree(home.path)
    subprocess.run([postgres.programs / "pg_restore", "--no-owner", f"--dbname={urls[1]}", file], check=True)

    restored.ok("verify")
    answers = restored.linker().link(text, top_k=5, explain=True)
    assert (answers, restored.json("releases"), restored.json("show", "Java")) == expected
    restored.teach(*GOD)
    restored.ok(*builds[1])
    assert has_learnt(restored, GOD)
    assert has_learnt(restored, BAND)
