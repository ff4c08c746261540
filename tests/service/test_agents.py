"""Agents, by the official client of the Model Context Protocol."""

import asyncio
import json
import os
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from support.archives import STORIES, with_stories
from support.service import AUTHORISED, TOKEN, serving

READING = {"link", "search", "entity"}
ARCHIVE = {"archive_find", "archive_top", "archive_document"}
CORRECTING = {"correct", "add_rule", "undo"}


@pytest.fixture
def home(example, tmp_path):
    return with_stories(example.copy(tmp_path))


async def offered(client):
    return {tool.name for tool in (await client.list_tools()).tools}


async def ask(client, tool, **arguments):
    """Returns a reply, or the text of a refusal."""
    reply = await client.call_tool(tool, arguments)
    return reply.content[0].text if reply.is_error else json.loads(reply.content[0].text)


def test_an_agent_links_searches_and_asks_the_archive_over_standard_input(home):
    async def talk():
        command = {"command": sys.executable, "args": ["-m", "mentionary", "mcp"], "env": os.environ | home.variables}
        async with Client(StdioServerParameters(**command)) as client:
            assert await offered(client) == READING | ARCHIVE
            assert await ask(client, "link", text=STORIES[0]["text"], limit=2) == {
                "entities": [
                    {"title": "James Gosling", "type": "person", "count": 2},
                    {"title": "Jakarta", "type": "place", "count": 1},
                ],
                "left_out": 1,
            }
            assert (await ask(client, "link", text="To Jakarta!", details=True))["links"][0]["start"] == 3
            assert (await ask(client, "search", text="Indonsia"))["entities"][0]["title"] == "Indonesia"
            assert "Jakarta" in (await ask(client, "entity", name="Indonesia"))["related"]
            assert "Did you mean 'Jakarta'" in await ask(client, "entity", name="Jakrata")

            (name,) = (await ask(client, "archive_top", unknown=True, limit=1))["entities"]
            assert (name["name"], name["documents"]) == ("Quentin Zorblatt", 3)
            found = await ask(client, "archive_find", entities=[name["id"]], limit=1)
            assert (found["documents"][0]["id"], found["has_more"]) == (7, True)
            assert (await ask(client, "archive_document", id=7, characters=6))["text"] == "Shares"

            assert "Unknown tool" in await ask(client, "add_rule", kind="never", phrase="Jakarta")
            assert len(home.json("releases")) == 1

    asyncio.run(talk())


def test_the_service_offers_the_archive_and_corrections_only_with_the_token(home):
    home.settings = home.settings | {"token": TOKEN}
    text = "Our Mercury was late."

    async def talk(url):
        async with (
            httpx2.AsyncClient(trust_env=False, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            assert await offered(client) == READING
            assert "Unknown tool" in await ask(client, "archive_top")
            assert "Unknown tool" in await ask(client, "correct", text=text, mention="Mercury", entity="NASA")
        async with (
            httpx2.AsyncClient(trust_env=False, timeout=60, headers=AUTHORISED) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            assert await offered(client) == READING | ARCHIVE | CORRECTING
            done = await ask(client, "correct", text=text, mention="Mercury", entity="NASA")
            assert (await ask(client, "link", text=text))["entities"][0]["title"] == "NASA"
            await ask(client, "undo", release=done["release"])
            assert "NASA" not in str(await ask(client, "link", text=text))
            assert (await ask(client, "add_rule", kind="block", entity="Jakarta"))["release"] == 4
            assert "exactly once" in await ask(client, "correct", text=text, mention="Venus", entity=None)

    with serving(home) as service:
        asyncio.run(talk(f"{service.url}/mcp"))
        listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        for headers, status in {
            ("Authorization", "Bearer wrong"): 401,
            ("Origin", "https://example.org"): 403,
            ("Content-Type", "text/plain"): 415,
            ("Host", "example.org"): 421,
        }.items():
            assert service.post("/mcp", json=listing, headers=[headers]).status_code == status
