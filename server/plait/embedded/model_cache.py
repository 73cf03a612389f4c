"""The local models that Plait knows, and where they and their server are kept."""

from pathlib import Path

from msgspec import Struct

from plait.embedded import conda


class Model(Struct, frozen=True):
    name: str
    repository: str
    gguf: str | None  # None where the repository has only safetensors, which are converted.
    context_window: int
    temperature: float  # For requests that name none. The smallest models ramble at the server's 0.8.
    tools: bool


# Best first. A later one is used only when the hub refuses those before it.
MODELS = (
    Model("Qwen3-1.7B", "Qwen/Qwen3-1.7B-GGUF", "Qwen3-1.7B-Q8_0.gguf", 16384, 0.7, tools=True),
    Model("SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct", None, 8192, 0.2, tools=False),
    Model("SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct", None, 8192, 0.2, tools=False),
)


class ModelCache:
    """A folder that several servers may share. What its methods find there is whole."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.lock = self.folder / "lock"
        self.llama = self.folder / "llama.cpp"

    def weights(self, model: Model) -> Path:
        return self.folder / f"{model.name}.gguf"

    def downloads(self, name: str) -> Path:
        return self.folder / "downloads" / name

    def find_model(self) -> Model | None:
        return next((model for model in MODELS if self.weights(model).exists()), None)

    def find_server(self) -> str | None:
        return conda.find("llama-server", self.llama)
