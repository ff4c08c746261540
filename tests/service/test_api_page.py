"""The page at `/docs` has a request for each route that works as it stands, and a reply like the real one."""

import json
import os
import subprocess
from itertools import groupby

from playwright.sync_api import expect

from support.archives import with_stories
from support.service import TOKEN, serving
from support.workbench import PHONE, workbench


def fields_of(value):
    if isinstance(value, list):
        return {f"[]{each}" for item in value[:1] for each in fields_of(item)}
    if isinstance(value, dict):
        return {f".{name}{each}" for name, item in value.items() for each in ("", *fields_of(item))}
    return set()


def in_a_working_order(samples):
    """A list is empty until something has been added to it."""
    for _, of_one_path in groupby(samples, lambda sample: sample[0].split("'")[1]):
        yield from sorted(of_one_path, key=lambda sample: "-X POST" not in sample[0])


def test_every_sample_request_works_and_its_reply_has_the_fields_that_are_shown(browser, correctable):
    with serving(with_stories(correctable)) as client, workbench(browser, client.url, PHONE) as page:
        page.get_by_role("link", name="API").click()
        expect(page.get_by_text("Authorization: Bearer TOKEN")).to_be_visible()
        page.get_by_text("POST /link/batch").click()
        expect(page.get_by_role("row").nth(1)).to_contain_text("documents")
        expect(page.get_by_role("row").nth(1)).to_contain_text("Required")
        samples = page.locator(".route").evaluate_all(
            "routes => routes.map((route) => [...route.querySelectorAll('pre')].map((each) => each.textContent))"
        )
        assert len(samples) == sum(map(len, client.get("/openapi.json").json()["paths"].values()))
        variables = os.environ | {"MENTIONARY_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
        for request, shown in in_a_working_order(samples):
            done = subprocess.run(f"{request} -sS --fail-with-body", shell=True, env=variables, capture_output=True)
            assert done.returncode == 0, (request, done.stdout)
            if shown.startswith(("{", "[")):
                assert fields_of(json.loads(shown)) == fields_of(json.loads(done.stdout)), request
