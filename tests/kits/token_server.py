"""An OAuth 2 token endpoint on loopback, over HTTPS."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl

from kits.mailbox_server import HOST, server_context


@contextmanager
def token_server(ca_file, client_secret, token):
    """Yields its URL, and the list of forms that it is sent."""
    forms = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            forms.append(form)
            if form["client_secret"] == client_secret:
                status, answer = 200, {"access_token": token, "token_type": "Bearer"}
            else:
                status, answer = 401, {"error": "invalid_client", "error_description": str(form)}
            body = json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer((HOST, 0), Handler) as server:
        server.socket = server_context(ca_file).wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"https://{HOST}:{server.server_port}/token", forms
        finally:
            server.shutdown()
