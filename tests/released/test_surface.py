"""A program written against a release keeps working: the surface may grow, but loses and changes nothing."""

import ast

import pytest

from support.airflow import need_airflow
from support.released import FOLDER
from support.surface import PARTS


def needs_less(now, released):
    """A route may come to need fewer fields."""
    (route, _, needed), (same, is_body, needed_before) = (each.partition(" and needs ") for each in (now, released))
    return is_body and route == same and set(ast.literal_eval(needed)) <= set(ast.literal_eval(needed_before))


@pytest.mark.parametrize("part", PARTS)
def test_every_released_fact_still_holds(part, tmp_path):
    if part == "dag":
        need_airflow()
    lines = [line for path in FOLDER.glob("*-surface.txt") for line in path.read_text().splitlines()]
    released = {line for line in lines if line.startswith(f"{part} ")}
    assert len(released) > 30
    now = set(PARTS[part](tmp_path))
    assert sorted(fact for fact in released - now if not any(needs_less(each, fact) for each in now)) == []
