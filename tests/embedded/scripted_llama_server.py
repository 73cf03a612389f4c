"""Stands in for llama-server. With the right key, any address but /health gives its process id."""

import argparse
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    loading = True

    def do_GET(self):
        if Handler.loading:
            Handler.loading = self.path != "/health"
            return self.send_error(503)
        if (
            self.path != "/health"
            and self.headers["Authorization"] != f"Bearer {os.environ['LLAMA_API_KEY']}"
        ):
            return self.send_error(401)
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(str(os.getpid()).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", type=Path)
    parser.add_argument("--host")
    parser.add_argument("--port", type=int)
    options, _ = parser.parse_known_args()
    if not options.model.read_bytes().startswith(b"GGUF"):
        sys.exit("failed to load model: invalid magic")
    HTTPServer((options.host, options.port), Handler).serve_forever()
