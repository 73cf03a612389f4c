"""A model hub on loopback that serves a few files, and fails in the ways that a test asks for."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


class ScriptedHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}  # Any other is refused with 403.
        self.outage = None  # A status with which every request is answered.
        self.faults = []  # One for each coming download: "cut", "stall", "damage" or "ignore range".
        self.offsets = []  # Where each download asked to begin.
        self.requests = 0
        self.closing = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        if (content := self.find()) is not None:
            self.begin(200, content, len(content))

    def do_GET(self):
        if (content := self.find()) is None:
            return
        fault = self.server.faults.pop(0) if self.server.faults else None
        offset = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").removesuffix("-"))
        self.server.offsets.append(offset)
        body = content if fault == "ignore range" else content[offset:]
        self.begin(200 if body == content else 206, content, len(body))
        if fault in ("cut", "stall"):
            body = body[: len(body) // 2]
        elif fault == "damage":
            body = body[::-1]
        with suppress(ConnectionError):
            self.wfile.write(body)
        if fault == "stall":
            self.server.closing.wait()

    def find(self):
        self.server.requests += 1
        repository, _, name = self.path[1:].partition("/resolve/main/")
        content = self.server.repositories.get(repository, {}).get(name)
        if self.server.outage or content is None:
            return self.send_error(self.server.outage or 403)
        return content

    def begin(self, status, content, length):
        self.send_response(status)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def log_message(self, *_):
        pass


def tiny_checkpoint():
    """The files of a one-layer model with four query heads and two key heads. Row n of a matrix holds n."""
    shapes = {
        "model.embed_tokens.weight": (4, 32),
        "model.layers.0.self_attn.q_proj.weight": (32, 32),
        "model.layers.0.self_attn.k_proj.weight": (16, 32),
        "model.norm.weight": (32,),
    }
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, shape in shapes.items():
        bits = np.indices(shape)[0].astype(np.float32).view(np.uint32)
        raw = (bits >> 16).astype("<u2").tobytes()
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    encoded = json.dumps(header).encode()
    documents = {
        "config.json": {
            "num_hidden_layers": 1,
            "max_position_embeddings": 64,
            "hidden_size": 32,
            "intermediate_size": 32,
            "num_attention_heads": 4,
            "num_key_value_heads": 2,
            "rms_norm_eps": 1e-5,
            "rope_theta": 100000,
            "bos_token_id": 0,
            "eos_token_id": 0,
        },
        "tokenizer.json": {
            "model": {"vocab": {"ab": 3, "<end>": 0, "a": 1, "b": 2}, "merges": ["a b"]},
            "added_tokens": [{"content": "<end>", "special": True}],
        },
        "tokenizer_config.json": {"chat_template": "{{ messages }}"},
    }
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    return files | {"model.safetensors": len(encoded).to_bytes(8, "little") + encoded + data}
