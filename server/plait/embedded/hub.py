"""Downloads from Hugging Face that go on from where a killed process left them.

`hf_hub_download` starts such a file again, which on a poor line means that 2 GB never arrive.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import httpx2
from huggingface_hub import constants, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from msgspec import Struct

from plait.embedded.errors import SetupError

REFUSALS = {401, 403, 404, 410, 451}
SHA256_LENGTH = 64


class RefusedError(Exception):
    """The hub answered, and will not serve this repository."""


class RemoteFile(Struct):
    name: str
    url: str
    size: int
    etag: str
    path: Path

    @property
    def stored(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0


def download(
    repository: str, names: Sequence[str], folder: Path, report: Callable[[int, int], None]
) -> dict[str, Path]:
    """Fetch the files into `folder`, reporting the bytes held and the bytes in all."""
    try:
        files = [_describe(repository, name, folder) for name in names]
        folder.mkdir(parents=True, exist_ok=True)
        total = sum(file.size for file in files)
        for file in files:
            for _ in _fetch_rest(file):
                report(sum(each.stored for each in files), total)
            _verify(file)
    except httpx2.HTTPError as error:
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise SetupError(
            f"The download of {repository} from Hugging Face failed: {cause}. Check the network and any "
            "proxy, or name a mirror in HF_ENDPOINT. What has arrived is kept."
        ) from error
    return {file.name: file.path for file in files}


def _describe(repository: str, name: str, folder: Path) -> RemoteFile:
    try:
        found = get_hf_file_metadata(hf_hub_url(repository, name), timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except HfHubHTTPError as error:
        if error.response.status_code in REFUSALS:
            raise RefusedError(error.response.status_code) from error
        raise
    if not (found.etag and found.size and found.commit_hash):
        raise httpx2.ProtocolError("the answer did not come from a model hub")
    # The name holds the version, so parts of two versions are never joined.
    path = folder / f"{hashlib.sha256(found.etag.encode()).hexdigest()[:16]}-{name}"
    return RemoteFile(name, hf_hub_url(repository, name), found.size, found.etag, path)


def _fetch_rest(file: RemoteFile) -> Iterator[None]:
    """Append what the file lacks, yielding after each piece."""
    if file.stored >= file.size:
        return
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if file.stored:
        headers["Range"] = f"bytes={file.stored}-"
    with get_session().stream(
        "GET", file.url, headers=headers, follow_redirects=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
    ) as response:
        response.raise_for_status()
        with file.path.open("ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as output:
            for piece in response.iter_bytes():
                output.write(piece)
                yield


def _verify(file: RemoteFile) -> None:
    if file.stored < file.size:
        raise httpx2.ProtocolError(f"{file.name} ended early")
    intact = file.stored == file.size
    # The tag of a large file is its SHA-256.
    if intact and len(file.etag) == SHA256_LENGTH:
        with file.path.open("rb") as content:
            intact = hashlib.file_digest(content, "sha256").hexdigest() == file.etag
    if not intact:
        file.path.unlink()
        raise SetupError(f"{file.name} arrived damaged and was discarded. If this repeats, check any proxy.")
