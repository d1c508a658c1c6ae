"""A server on localhost that takes apprise's JSON messages, and fails when it is told to."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

PATIENCE = 0.5
"""Seconds for which the URL lets apprise wait."""


class Inbox(ThreadingHTTPServer):
    def __init__(self, token="token"):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"json://me:{token}@127.0.0.1:{self.server_port}/{token}?rto={PATIENCE}"
        self.messages = []
        """The title and the body of each that it has taken."""
        self.answers = []
        """For the next requests: a status, or "hang"."""

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A sender that was killed is no news."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answers.pop(0) if self.server.answers else 200
        if answer == "hang":
            time.sleep(1.5 * PATIENCE)
            return
        if answer == 200:
            self.server.messages.append((sent["title"], sent["message"].replace("\r\n", "\n")))
        self.send_response(answer)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass
