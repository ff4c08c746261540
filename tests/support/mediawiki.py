"""A real MediaWiki on loopback: Debian's package, SQLite, and PHP's own server."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from support.airflow import wait_for
from support.needs import missing
from support.postgres import free_port

PROGRAM = Path("/usr/share/mediawiki")
BOT_USER, BOT_PASSWORD = "Admin@mentionary", "0123456789abcdefghijklmnopqrstuv"
_SETTINGS = """
$wgCacheDirectory = __DIR__ . '/cache';
$wgJobRunRate = 0;
$wgGroupPermissions['*']['read'] = false;
$wgExtraNamespaces[100] = 'Product';
$wgExtraNamespaces[101] = 'Product_talk';
$wgContentNamespaces[] = 100;
"""


class MediaWiki:
    """A company's own: it needs a login, and has articles in the namespace Product too."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}/api.php"
        self.variables = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}

    def install(self):
        options = {"dbtype": "sqlite", "dbpath": self.folder, "dbname": "ourwiki", "confpath": self.folder}
        options |= {"server": f"http://127.0.0.1:{self.port}", "scriptpath": "", "pass": "a-long-test-password"}
        self.run(
            "install", *(word for name, value in options.items() for word in (f"--{name}", value)), "Ours", "Admin"
        )
        with (self.folder / "LocalSettings.php").open("a") as settings:
            settings.write(_SETTINGS)
        self.run("createBotPassword", "--appid", "mentionary", "--grants", "basic", "Admin", BOT_PASSWORD)

    def run(self, script, *arguments, given=None):
        command = ["php", PROGRAM / "maintenance" / f"{script}.php", *map(str, arguments)]
        done = subprocess.run(command, input=given, capture_output=True, text=True, env=self.variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def edit(self, title, text):
        self.run("edit", "-u", "Admin", title, given=text)

    def move(self, old, new, *options):
        self.run("moveBatch", "--u", "Admin", *options, given=f"{old}|{new}\n")

    def delete(self, title):
        self.run("deleteBatch", "--u", "Admin", given=f"{title}\n")

    def restore(self, title):
        self.run("undelete", "--user", "Admin", title)

    def dump(self, path, kind="--current"):
        path.write_text(self.run("dumpBackup", kind, "--quiet"), encoding="utf-8")
        return path

    def answers(self):
        try:
            return httpx.get(self.url, trust_env=False, timeout=60).is_success
        except httpx.TransportError:
            return False


@contextmanager
def running_mediawiki(folder):
    if not (PROGRAM.is_dir() and shutil.which("php")):
        missing("needs Debian's mediawiki, php-sqlite3 and php-cli")
    (wiki := MediaWiki(folder)).install()
    command = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{wiki.port}", "-t", PROGRAM]
    with subprocess.Popen(command, env=wiki.variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(wiki.answers, "MediaWiki did not start", 120)
            yield wiki
        finally:
            server.kill()
