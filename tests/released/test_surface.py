"""A program written against a release keeps working: the surface may grow, but loses and changes nothing."""

import pytest

from support.airflow import need_airflow
from support.released import FOLDER
from support.surface import PARTS


@pytest.mark.parametrize("part", PARTS)
def test_every_released_fact_still_holds(part, tmp_path):
    if part == "dag":
        need_airflow()
    lines = [line for path in FOLDER.glob("*-surface.txt") for line in path.read_text().splitlines()]
    released = {line for line in lines if line.startswith(f"{part} ")}
    assert len(released) > 30
    assert sorted(released - set(PARTS[part](tmp_path))) == []
