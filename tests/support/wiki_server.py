"""A stand-in on loopback for the API of an `EditedWiki`, which can lag, refuse and cut its replies."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from mentionary.sources.wikipedia.changes.recent_changes import timestamp_of
from mentionary.sources.wikipedia.dump_pages import seconds_of
from support.edited_wiki import NAMESPACES


class WikiServer(ThreadingHTTPServer):
    """`faults` are what the next requests meet: a name below, a function of the query, or None for a good reply."""

    def __init__(self, wiki):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.wiki, self.faults, self.requests, self.name = wiki, [], [], "testwiki"
        self.content_namespaces, self.location = {0}, None
        self.url = f"http://127.0.0.1:{self.server_port}/w/api.php"

    def answer(self, asked):
        wiki, reply = self.wiki, {"curtimestamp": timestamp_of(self.wiki.now)}
        if asked.get("meta") == "tokens":
            return {"query": {"tokens": {"logintoken": "token"}}}
        if asked["action"] == "login":
            return {"login": {"result": "Failed", "reason": f"{asked['lgpassword']} is wrong."}}
        if asked.get("meta") == "siteinfo":
            names = ({0: ""} | NAMESPACES).items()
            namespaces = {
                str(id): {"id": id, "name": name, "content": id in self.content_namespaces} for id, name in names
            }
            return reply | {"query": {"general": {"wikiid": self.name}, "namespaces": namespaces}}
        if asked.get("list") == "recentchanges":
            first, last = seconds_of(asked.get("rcstart", "")), seconds_of(asked.get("rcend", "")) or wiki.now
            rows = [row | {"timestamp": timestamp_of(row["time"])} for row in wiki.rows if first <= row["time"] <= last]
            start = int(asked.get("rccontinue", 0))
            end = start + (7 if asked["rclimit"] == "max" else int(asked["rclimit"]))
            more = {"continue": {"rccontinue": str(end), "continue": "-||"}} if end < len(rows) else {}
            return reply | more | {"query": {"recentchanges": rows[start:end]}}
        if asked.get("list") == "allrevisions":
            times = range(seconds_of(asked["arvstart"]), seconds_of(asked["arvend"]) + 1)
            return reply | {
                "query": {"allrevisions": [{"pageid": each.id} for each in wiki.history if each.time in times][:1]}
            }
        if asked.get("list") == "logevents":
            return reply | {"query": {"logevents": []}}
        return reply | self._pages(asked)

    def _pages(self, asked):
        """Only so many have their text in each reply, as if that had reached its size."""
        by_id, start = {str(page.id): page for page in self.wiki.pages.values()}, int(asked.get("rvcontinue", 0))
        kind = "titles" if "titles" in asked else "pageids"
        names, pages = asked[kind].split("|"), []
        assert len(names) <= 50
        for number, name in enumerate(names):
            if not (page := (self.wiki.pages if kind == "titles" else by_id).get(name)):
                pages.append(
                    {
                        "title" if kind == "titles" else "pageid": name if kind == "titles" else int(name),
                        "missing": True,
                    }
                )
                continue
            pages.append(
                {"pageid": page.id, "ns": page.namespace, "title": page.title, "redirect": bool(page.redirect)}
            )
            if not start and page.id in self.wiki.qids:
                pages[-1]["pageprops"] = {"wikibase_item": self.wiki.qids[page.id]}
            if start <= number < start + 20:
                slots = {"main": {"content": page.text}}
                pages[-1]["revisions"] = [
                    {"revid": page.revision, "timestamp": timestamp_of(page.time), "slots": slots}
                ]
        more = {"continue": {"rvcontinue": str(start + 20), "continue": "||"}} if start + 20 < len(names) else {}
        return more | {"query": {"pages": pages}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        server, asked = self.server, dict(parse_qsl(body or urlsplit(self.path).query))
        server.requests.append(asked | {"headers": dict(self.headers), "path": self.path})
        fault = server.faults.pop(0) if server.faults else None
        fault = fault(asked) if callable(fault) else fault
        status, headers, data = 200, {"Content-Type": "application/json"}, json.dumps(server.answer(asked)).encode()
        length = len(data)
        if fault in ("429", "503"):
            status, headers = int(fault), {"Retry-After": "1"}
        elif fault == "lag":
            headers["Retry-After"], data = "2", b'{"error": {"code": "maxlag", "info": "Waiting for a database"}}'
        elif fault in ("cut", "cut quietly"):
            data = data[: length // 2]
        elif fault == "redirect":
            status, headers = 307, {"Location": server.location}
        elif isinstance(fault, bytes):
            data = fault
        self.send_response(status)
        for name, value in (headers | {"Content-Length": length if fault == "cut" else len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def serving_wiki(wiki):
    with WikiServer(wiki) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
