"""SeaweedFS's S3 server, on loopback."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from itertools import count
from unittest import mock

import s3fs

from support.airflow import wait_for
from support.needs import missing
from support.postgres import free_port

_PARTS = "master", "volume", "filer", "s3"
_NAMES = count()


class ObjectStore:
    def __init__(self, folder):
        self._folder = folder
        self._ports = {f"-{part}.port{kind}": free_port() for part in _PARTS for kind in ("", ".grpc")}
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._ports['-s3.port']}",
            "AWS_ACCESS_KEY_ID": "tester",
            "AWS_SECRET_ACCESS_KEY": "s3cret-key",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }

    @property
    def files(self):
        return s3fs.S3FileSystem(use_listings_cache=False)

    def new_url(self):
        return f"s3://wikis/home-{next(_NAMES)}"

    def start(self):
        options = "-s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.port.iceberg=0 -master.telemetry=false -dir=. "
        options += "-master.volumeSizeLimitMB=256 -volume.max=40 -volume.minFreeSpace=0 -volume.preStopSeconds=0"
        command = ["weed", "server", *options.split(), *(f"{name}={port}" for name, port in self._ports.items())]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        wait_for(self._takes_files, f"SeaweedFS did not start: see {self._folder / 'log'}", 120)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _takes_files(self):
        with suppress(Exception):  # the client's own kinds, until the server is up
            self.files.makedirs("wikis", exist_ok=True)
            self.files.pipe("wikis/probe", bytes(100_000))
            return True


@contextmanager
def running_store(folder):
    if not shutil.which("weed"):
        missing("needs SeaweedFS")
    store = ObjectStore(folder)
    s3fs.S3FileSystem.clear_instance_cache()  # a cached client has the address of an earlier server
    others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    with mock.patch.dict(os.environ, others | store.variables, clear=True):
        try:
            store.start()
            yield store
        finally:
            store.stop()
