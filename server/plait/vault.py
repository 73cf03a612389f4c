"""Encrypts the keys that Plait stores, under a secret that is kept outside the database."""

import base64
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

from cryptography.fernet import Fernet, InvalidToken


class Vault:
    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()
        self._fernet = Fernet(self.derive("vault"))
        self.mark = self.derive("mark")
        """Tells one secret from another without giving it away."""

    @classmethod
    def open(cls, secret: str | None, path: Path) -> Self:
        if secret is None and not path.exists():
            # Linking a finished file means that neither a crash nor a second process leaves half a secret.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(32))
                draft.flush()
                os.fsync(draft.fileno())
                path.hardlink_to(draft.name)
        return cls(secret or path.read_text(encoding="utf-8").strip())

    def derive(self, purpose: str) -> str:
        return base64.urlsafe_b64encode(hmac.digest(self._secret, purpose.encode(), "sha256")).decode()

    def seal(self, text: str) -> bytes:
        return self._fernet.encrypt(text.encode())

    def unseal(self, sealed: bytes) -> str | None:
        """None if it was sealed under another secret."""
        try:
            return self._fernet.decrypt(sealed).decode()
        except InvalidToken:
            return None
