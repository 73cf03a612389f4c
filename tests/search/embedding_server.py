"""A real embedding model, all-MiniLM-L6-v2, behind an OpenAI-compatible `/embeddings` on loopback."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np
import onnxruntime
from aiohttp import web
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


def _file(name):
    return try_to_load_from_cache(REPOSITORY, name) or hf_hub_download(REPOSITORY, name)


class EmbeddingServer:
    key, model = "embedding-key", "all-MiniLM-L6-v2"
    refused_word = "unembeddable"

    def __init__(self):
        self.texts, self.is_down = [], False
        self._tokenizer = Tokenizer.from_file(_file("tokenizer.json"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_file("onnx/model_quantized.onnx"), options)

    @classmethod
    @asynccontextmanager
    async def running(cls):
        self, app = await asyncio.to_thread(cls), web.Application()
        app.router.add_post("/v1/embeddings", self._handle)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.settings = {
            "PLAIT_EMBEDDING_URL": f"http://127.0.0.1:{runner.addresses[0][1]}/v1",
            "PLAIT_EMBEDDING_MODEL": self.model,
            "PLAIT_EMBEDDING_KEY": self.key,
        }
        try:
            yield self
        finally:
            await runner.cleanup()

    def _embed(self, text):
        """The mean of its tokens' vectors, and how many they are."""
        ids = np.array([[id for id in self._tokenizer.encode(text).ids if id][:MAX_TOKENS]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, inputs)[0][0].mean(axis=0).tolist(), ids.size

    async def _handle(self, request):
        def refusal(status, message):
            return web.json_response({"error": {"message": message}}, status=status)

        body = await request.json()
        if request.headers.get("authorization") != f"Bearer {self.key}":
            return refusal(401, "Incorrect API key.")
        if self.is_down:
            return refusal(503, "Overloaded.")
        if any(self.refused_word in text for text in body["input"]):
            return refusal(400, "This input cannot be processed.")
        self.texts += body["input"]
        made = await asyncio.to_thread(lambda: list(map(self._embed, body["input"])))
        tokens = sum(count for _, count in made)
        # The order is in `index`.
        data = [{"index": index, "embedding": vector} for index, (vector, _) in enumerate(made)][::-1]
        return web.json_response({"data": data, "usage": {"prompt_tokens": tokens, "total_tokens": tokens}})
