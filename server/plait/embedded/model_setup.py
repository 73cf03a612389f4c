"""Fills the model cache, printing a line of JSON for each step.

It runs as a process of its own, so that its libraries and its work never weigh on the server.
"""

import os
import shutil
import sys
import time
from pathlib import Path

import msgspec
from filelock import FileLock

from plait.embedded import conda
from plait.embedded.errors import SetupError
from plait.embedded.gguf_conversion import SOURCE_FILES, convert
from plait.embedded.hub import RefusedError, download
from plait.embedded.model_cache import MODELS, Model, ModelCache
from plait.embedded.progress import Progress, Stage

LLAMA_CPP = "llama.cpp >=8600 cpu*"


class Reporter:
    def __init__(self) -> None:
        self.name = MODELS[0].name
        self._last_count = float("-inf")

    def stage(self, stage: Stage, message: str = "") -> None:
        self._print(Progress(stage, self.name, message=message))

    def downloaded(self, done: int, total: int) -> None:
        if time.monotonic() - self._last_count >= 1:
            self._last_count = time.monotonic()
            self._print(Progress("downloading", self.name, done, total))

    def _print(self, progress: Progress) -> None:
        print(msgspec.json.encode(progress).decode(), flush=True)


def install_server(cache: ModelCache) -> None:
    conda.install(LLAMA_CPP, cache.llama)


def fetch_weights(cache: ModelCache, model: Model, reporter: Reporter) -> None:
    downloads = cache.downloads(model.name)
    names = [model.gguf] if model.gguf else SOURCE_FILES
    files = download(model.repository, names, downloads, reporter.downloaded)
    if model.gguf:
        weights = files[model.gguf]
    else:
        reporter.stage("converting")
        weights = downloads / "converted.gguf"
        convert(files, model.name, weights)
    with weights.open("rb") as file:
        os.fsync(file.fileno())
    weights.rename(cache.weights(model))
    shutil.rmtree(downloads)


def fetch_best_model(cache: ModelCache, reporter: Reporter) -> None:
    for model in MODELS:
        reporter.name = model.name
        try:
            return fetch_weights(cache, model, reporter)
        except RefusedError as error:
            print(f"{model.repository} is refused: {error}", file=sys.stderr)
    raise SetupError(
        "Hugging Face refused every model that Plait can run. Check HF_TOKEN and any proxy, name a mirror "
        f"in HF_ENDPOINT, or save {MODELS[0].gguf} from {MODELS[0].repository} as {cache.weights(MODELS[0])}."
    )


def main(cache: ModelCache) -> None:
    reporter = Reporter()
    try:
        cache.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(cache.lock):
            if not cache.find_server():
                reporter.stage("installing")
                install_server(cache)
            if not cache.find_model():
                fetch_best_model(cache, reporter)
    except SetupError as error:
        reporter.stage("failed", str(error))
    except OSError as error:
        advice = "Check that the folder is writable and that its disk has 3 GB free."
        reporter.stage("failed", f"The model cannot be stored in {cache.folder}: {error}. {advice}")


if __name__ == "__main__":
    main(ModelCache(Path(sys.argv[1])))
