"""A loopback stand-in for the hub's file downloads."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        """Bytes by (repo, name)."""
        self.revisions = {}
        """Commits by branch or commit."""
        self.licence = "mit"
        self.budget = None
        """Bytes to send before every transfer is cut."""
        self.honours_ranges = True
        self.damage = False
        self.starts = []
        """The offset that each download asked for."""
        self.fetched = []
        """The name of the file in each."""
        self.sent = 0
        self.is_gated = False


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_HEAD(self):
        self._serve(body=False)

    def do_GET(self):
        self._serve(body=True)

    def _list(self, repo, revision):
        hub = self.server
        siblings = [{"rfilename": name} for own, name in hub.files if own == repo]
        commit, card = hub.revisions.get(revision), {"license": hub.licence}
        data = json.dumps({"id": repo, "sha": commit, "siblings": siblings, "cardData": card})
        self.send_response(200 if siblings and commit else 404)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data.encode())

    def _serve(self, body):
        hub = self.server
        if listing := re.fullmatch(r"/api/datasets/(.+?)/revision/([^/?]+).*", self.path):
            return self._list(*map(unquote, listing.groups()))
        route = re.fullmatch(r"/datasets/(.+?)/resolve/([^/]+)/(.+)", self.path)
        repo, revision, name = map(unquote, route.groups()) if route else ("", "", "")
        data = hub.files.get((repo, name))
        if data is None or revision not in hub.revisions:
            self.send_response(404)
            absent = "Revision" if data else "Entry" if repo in dict(hub.files.keys()) else "Repo"
            self.send_header("X-Error-Code", f"{absent}NotFound")
            self.send_header("Content-Length", "0")
            return self.end_headers()
        if hub.is_gated:
            self.send_response(403)
            self.send_header("X-Error-Code", "GatedRepo")
            self.send_header("Content-Length", "0")
            return self.end_headers()
        start, _, end = self.headers.get("Range", "0").removeprefix("bytes=").partition("-")
        start, whole = int(start), hashlib.sha256(data).hexdigest()
        data = data[: int(end) + 1] if end and hub.honours_ranges else data
        if body:
            hub.starts.append(start)
            hub.fetched.append(name)
        start *= hub.honours_ranges
        self.send_response(206 if start else 200)
        self.send_header("X-Repo-Commit", hub.revisions[revision])
        self.send_header("ETag", f'"{whole}"')
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        if body:
            sent = (data[::-1] if hub.damage else data)[start:][: hub.budget]
            hub.budget = None if hub.budget is None else hub.budget - len(sent)
            hub.sent += len(sent)
            self.wfile.write(sent)
        return None


@contextmanager
def serve_hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
