"""`mentionary serve` in a process of its own, on loopback."""

import os
import signal
import subprocess
from contextlib import contextmanager
from threading import Thread

import httpx

from support.airflow import wait_for

TOKEN = "s3cret-token"
AUTHORISED = {"Authorization": f"Bearer {TOKEN}"}


@contextmanager
def serving(home, *options):
    """Gives a client, whose `url` is the service's."""
    with home.start("serve", "--port", 0, *options, stdout=subprocess.DEVNULL) as server:
        try:
            url = next(line for line in server.stderr if line.startswith("Serving at")).split()[-1]
            Thread(target=lambda: print(server.stderr.read()), daemon=True).start()
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                client.url, client.pid = url, server.pid
                wait_for(lambda: _answers(client), "the service did not start", 120)
                yield client
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def _answers(client):
    try:
        return client.get("/health").is_success
    except httpx.TransportError:
        return False
