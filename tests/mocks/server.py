"""A small HTTP server on loopback, which the mock services share."""

import contextlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


class Exchange(BaseHTTPRequestHandler):
    """One request and its reply. The connection then closes."""

    def respond(self):
        address = urlsplit(self.path)
        self.route, self.query = unquote(address.path), dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.answer(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

    def handle(self):
        # A client may give up or leave at any time.
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def log_message(self, *_):
        pass

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def reply(self, status, content=None, headers=None):
        """Bytes go as they are, and anything else as JSON."""
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.begin(
            status, {"Content-Type": "application/json", "Content-Length": len(data)} | (headers or {})
        )
        if self.command != "HEAD":
            self.wfile.write(data)


class Listener(ThreadingHTTPServer):
    request_queue_size = 128


class Server:
    """Serves from when it is made until `close`, or the end of a `with` block."""

    def __init__(self, tls=None):
        self.lock = threading.RLock()
        self._listener = Listener(("127.0.0.1", 0), Exchange)
        self._listener.answer = self.answer
        if tls:
            self._listener.socket = tls.wrap_socket(
                self._listener.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._listener.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, exchange):
        raise NotImplementedError

    def close(self):
        self._listener.shutdown()
        self._listener.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
