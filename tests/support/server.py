"""A site on loopback, built from a dict in a few lines."""

import random
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORDS = "amber birch cedar delta ember fjord grove heath inlet jetty knoll larch marsh north oasis pine".split()  # noqa: SIM905


def prose(seed, words=40):
    return "<p>" + " ".join(random.Random(str(seed)).choices(WORDS, k=words)) + "</p>"


def links(*targets):
    return "".join(f'<a href="{target}">link</a>' for target in targets)


def page(name, *targets):
    return f"<title>{name}</title>{prose(name)}{links(*targets)}"


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)  # a list as a value repeats the header
    type: str = "text/html; charset=utf-8"
    etag: bool = False
    delay: float = 0


def redirect(target, status=302, **headers):
    return Answer(status=status, headers={"Location": target, **headers})


def script(code, **options):
    return Answer(code, type="text/javascript", **options)


@dataclass
class Hit:
    target: str
    method: str
    headers: object
    body: bytes
    at: float
    socket: object
    status: int = 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.path, self.command, self.headers, body, time.monotonic(), self.connection)
        self.server.site.log.append(hit)
        answer = self.server.site.answer(hit)
        if answer is None:  # the page wrote to the socket itself
            self.close_connection = True
            return
        time.sleep(answer.delay)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        hit.status, headers = answer.status, {"Content-Type": answer.type, **answer.headers}
        if answer.etag:
            headers["ETag"] = f'"{zlib.crc32(body):x}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                hit.status, body = 304, b""
        self.send_response(hit.status)
        for name, values in {**headers, "Content-Length": str(len(body))}.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_DELETE = do_OPTIONS = do_GET

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class Site(dict):
    """Targets, or prefixes that end in *, to HTML, an `Answer`, a function of the `Hit`, or a list of these in turn."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.log = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def plain(self, *targets):
        self.update({target: page(target) for target in targets})

    def answer(self, hit):
        found = self.get(hit.target)
        if found is None:
            prefixes = [key for key in self if key.endswith("*") and hit.target.startswith(key[:-1])]
            found = self[max(prefixes, key=len)] if prefixes else Answer("Not found", 404)
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        if callable(found):
            found = found(hit)
        return Answer(found) if isinstance(found, str) else found

    def hits(self, prefix=""):
        return [hit for hit in self.log if hit.target.startswith(prefix)]

    @property
    def asked(self):
        return [hit.target for hit in self.log]
