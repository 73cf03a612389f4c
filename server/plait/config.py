"""Settings, from `PLAIT_` variables in the environment. docs/configuration.md describes each."""

import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from plait.embedded.errors import SetupError
from plait.outside import addresses

Url = Annotated[str, Meta(pattern=r"^https?://[^/\s]+")]
Seconds = Annotated[float, Meta(gt=0)]
Count = Annotated[int, Meta(gt=0)]
Days = Annotated[int, Meta(ge=0, le=36500)]


class Config(msgspec.Struct, frozen=True, rename=lambda name: f"PLAIT_{name.upper()}"):
    database_url: str | None = None
    valkey_url: Annotated[str, Meta(pattern=r"^(valkeys?|rediss?|unix)://")] | None = None
    blob_url: Annotated[str, Meta(pattern=r"^(s3://[^/]|file:///)")] | None = None
    secret_key: str | None = None
    url: Url | None = None
    static: str = str(Path(__file__).parent / "static")

    model_url: Url | None = None
    model: str | None = None
    model_key: str = ""
    model_context: Count = 128_000
    model_input_price: Annotated[float, Meta(ge=0)] | None = None
    model_output_price: Annotated[float, Meta(ge=0)] | None = None
    model_cached_price: Annotated[float, Meta(ge=0)] | None = None
    local_model: bool = True

    allow_private: str = ""
    mcp_config: str | None = None
    mcp_seconds: Seconds = 120

    app_origin: str = "capacitor://localhost"
    push_contact: Annotated[str, Meta(pattern=r"^(mailto:|https://)\S+$")] | None = None
    push_seconds: Seconds = 1
    apns_key: str | None = None
    apns_key_id: str | None = None
    apns_team: str | None = None
    apns_topic: str | None = None
    apns_url: Url = "https://api.push.apple.com"

    search: bool = True
    meili_url: Url | None = None
    meili_key: Annotated[str, Meta(pattern=r"^[ -~]*\Z")] = ""
    embedding_url: Url | None = None
    embedding_model: str | None = None
    embedding_key: str = ""
    embedding_price: Annotated[float, Meta(ge=0)] | None = None

    speech: bool = True
    speech_url: Url | None = None
    speech_model: str | None = None
    speech_key: str = ""
    speech_price: Annotated[float, Meta(ge=0)] | None = None
    speech_language: Annotated[str, Meta(pattern=r"^[a-z]{2,3}\Z")] | None = None

    max_upload_mb: Count = 100
    max_import_mb: Count = 4096
    version_seconds: Seconds = 300
    trash_days: Days = 30
    version_days: Days = 365

    drain_seconds: Annotated[float, Meta(ge=0)] = 0
    metrics_port: Annotated[int, Meta(gt=0, le=65535)] | None = None
    metrics_host: str = "127.0.0.1"
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["info", "warning", "error"] = "info"
    log_error_text: bool = False

    sandbox: Literal["auto", "monty"] = "auto"
    sandbox_seconds: Annotated[float, Meta(gt=0, le=1800)] = 120
    sandbox_memory_mb: Count = 2048
    sandbox_disk_mb: Count = 1024
    sandbox_runs: Count = 2

    stall_seconds: Seconds = 120
    retry_seconds: Seconds = 1
    takeover_seconds: Seconds = 4
    approval_seconds: Seconds = 7 * 24 * 3600
    max_steps: Count = 200
    max_turn_seconds: Seconds = 2 * 3600

    subagents: Count = 10
    subagent_calls: Count = 150
    subagent_seconds: Seconds = 40 * 60
    # Together they stay under a worker's 1,000 jobs, and the rest are for people's own chats.
    subagent_jobs: Annotated[int, Meta(gt=0, le=500)] = 200
    task_jobs: Annotated[int, Meta(gt=0, le=300)] = 20


def from_environment() -> Config:
    try:
        config = msgspec.convert(
            {name: value for name, value in os.environ.items() if value}, Config, strict=False
        )
    except msgspec.ValidationError as error:
        raise SetupError(f"A setting in the environment is wrong: {str(error).replace('$.', '')}") from None
    try:
        addresses.allowances(config.allow_private)
    except ValueError as error:
        raise SetupError(f"PLAIT_ALLOW_PRIVATE is wrong: {error}.") from None
    if bool(config.embedding_url) != bool(config.embedding_model):
        raise SetupError("Set both PLAIT_EMBEDDING_URL and PLAIT_EMBEDDING_MODEL, or neither.")
    if config.speech_url and not config.speech_model:
        raise SetupError("PLAIT_SPEECH_URL is set, so set PLAIT_SPEECH_MODEL to a model that it serves.")
    if config.model_url and not config.model:
        raise SetupError("PLAIT_MODEL_URL is set, so set PLAIT_MODEL to the name of a model that it serves.")
    return config
