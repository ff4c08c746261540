"""The service runs under uvicorn, in one process or several."""

import os
import socket
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory

import uvicorn

from mentionary.errors import MentionaryError, Unavailable
from mentionary.hosts import OwnHosts
from mentionary.linking.opening import open_release
from mentionary.service.connections import TimedProtocol
from mentionary.settings import load_settings


def run_server(host: str, port: int, workers: int) -> None:
    """Serves until it is stopped."""
    settings = load_settings()
    with suppress(Unavailable):  # a mistake ends it here, with its message; an outage is waited out
        open_release(settings, None)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            port = probe.getsockname()[1]
    except OSError as error:
        raise MentionaryError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another.") from error
    shown = f"[{host}]" if ":" in host else host
    print(f"Serving at http://{shown}:{port}", file=sys.stderr, flush=True)
    if not OwnHosts().include(shown, reached_at="127.0.0.1"):  # workers answer to the name just printed
        os.environ["MENTIONARY_ALLOWED_HOSTS"] = ",".join((*settings.allowed_hosts, host))
    with TemporaryDirectory() as metrics:
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
        # No access log: a Spotlight client puts the user's text in the address.
        uvicorn.run(
            "mentionary.service.routes:make_app", factory=True, host=host, port=port, workers=workers,
            http=TimedProtocol, access_log=False, log_level="warning", timeout_graceful_shutdown=10,
            timeout_worker_healthcheck=60,
        )  # fmt: skip
