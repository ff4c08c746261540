"""A dump site on loopback, with both layouts, that misbehaves on request."""

import bz2
import gzip
import hashlib
import json
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.dumps import dump


def page_props(qids):
    rows = ",".join(f"({page},'wikibase_item','{qid}',NULL)" for page, qid in qids.items())
    columns = "".join(f"  `{name}` blob,\n" for name in ("pp_page", "pp_propname", "pp_value", "pp_sortkey"))
    return gzip.compress(
        f"CREATE TABLE `page_props` (\n{columns});\nINSERT INTO `page_props` VALUES {rows};\n".encode()
    )


class Site(ThreadingHTTPServer):
    """`faults` maps the end of a path to what its next GETs suffer: a status, "cut", "flip" or "no range"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, defaultdict(list), []
        self.sending, self.most_at_once, self.delay = set(), 0, 0

    def export(self, day, pages, parts=1, is_finished=True):
        folder, titles = f"/other/mediawiki_content_current/testwiki/{day}/xml/bzip2", list(pages)
        files = {
            f"testwiki-{day}-p{part}p{part}.xml.bz2": _packed({title: pages[title] for title in titles[part::parts]})
            for part in range(parts)
        }
        sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
        files |= {"SHA256SUMS": sums.encode()} if is_finished else {}
        self.files |= {f"{folder}/{name}": data for name, data in files.items()}

    def run(self, day, pages, qids=None, status="done"):
        jobs = {"articlesdump": (status, f"testwiki-{day}-pages-articles.xml.bz2", _packed(pages))}
        if qids:
            jobs["pagepropstable"] = "done", f"testwiki-{day}-page_props.sql.gz", page_props(qids)
        listed = {
            job: {"status": state, "files": {name: {"size": len(data), "sha1": hashlib.sha1(data).hexdigest()}}}
            for job, (state, name, data) in jobs.items()
        }
        self.files |= {f"/testwiki/{day}/{name}": data for _, name, data in jobs.values()}
        self.files[f"/testwiki/{day}/dumpstatus.json"] = json.dumps({"jobs": listed}).encode()

    def gets(self, ending=".bz2"):
        return [headers for method, path, headers in self.requests if method == "GET" and path.endswith(ending)]


def _packed(pages):
    return bz2.compress(dump(pages).encode())


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append((self.command, self.path, self.headers))
        waiting = [faults for ending, faults in site.faults.items() if self.path.endswith(ending) and faults]
        fault = waiting[0].pop(0) if waiting and self.command == "GET" else None
        below = {path[len(self.path) :].split("/")[0] for path in list(site.files) if path.startswith(self.path)}
        listing = "".join(f'<a href="{name}/">{name}/</a>\n' for name in sorted({*below, "..", "latest"}))
        data = listing.encode() if below and self.path.endswith("/") else site.files.get(self.path)
        if data is None or isinstance(fault, int):
            return self._start(fault or 404, 0, {"Retry-After": "7"} if fault == 429 else {})
        first = int(self.headers.get("Range", "bytes=0-")[6:-1]) * (fault != "no range")
        body = data[first:-1] + bytes([data[-1] ^ (fault == "flip")])
        site.sending.add(self)
        site.most_at_once = max(site.most_at_once, len(site.sending))
        threading.Event().wait(site.delay)
        site.sending.remove(self)
        self._start(206 if first else 200, len(body), {})
        with suppress(OSError):
            self.wfile.write(b"" if self.command == "HEAD" else body[: len(body) // 2] if fault == "cut" else body)

    do_HEAD = do_GET

    def _start(self, status, length, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": length}).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def running_site():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        yield site
        site.shutdown()
