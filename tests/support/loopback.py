"""A small HTTP server on loopback, with a place to put a fault before each request."""

import hashlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

_KEPT_BYTES = 1 << 20


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes  # only the start of a large one
    size: int
    sha256: str


@dataclass
class Reply:
    status: int
    body: object = b""  # bytes, or something for JSON
    headers: dict = field(default_factory=dict)


class Server:
    """`answer(request)` gives a Reply, or None to drop the connection."""

    def __init__(self, answer, tls=None):
        self.answer = answer
        self.fault = None  # called with (number, request, answer) in place of `answer`
        self.log = []
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def handle(self, request):
        with self._lock:
            self.log.append(request)
            if self.fault:
                return self.fault(len(self.log) - 1, request, self.answer)
            return self.answer(request)

    @property
    def writes(self):
        return [request for request in self.log if request.method != "GET"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        left = size = int(self.headers.get("Content-Length", 0))
        body, digest = b"", hashlib.sha256()
        while left and (chunk := self.rfile.read(min(left, _KEPT_BYTES))):
            body, left = body or chunk, left - len(chunk)
            digest.update(chunk)
        url = urlsplit(self.path)
        where = (self.command, unquote(url.path), dict(parse_qsl(url.query)))
        reply = self.server.owner.handle(
            Request(*where, self.headers, body, size, digest.hexdigest())
        )
        if reply is None:
            self.close_connection = True
            return
        content, headers = reply.body, reply.headers
        if not isinstance(content, bytes):
            content = json.dumps(content).encode()
            headers = {"Content-Type": "application/json", **headers}
        self.send_response(reply.status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass
