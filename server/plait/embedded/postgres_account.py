"""The account that PostgreSQL runs under. It refuses to run as root."""

import os
import pwd
import shutil
from pathlib import Path

from plait.embedded.errors import SetupError


class Account:
    """Plait's own user, or `nobody` when that is root.

    `nobody` cannot enter a closed folder such as /root, where the programs and the data may lie. Opening
    those folders would let every user in, so PostgreSQL alone keeps root's right to pass file permissions.
    Other processes of `nobody` lack that right: they reach neither its files, its socket nor its memory.
    """

    def __init__(self) -> None:
        self.uid, self.gid = os.geteuid(), os.getegid()
        self.command_prefix: list[str] = []
        if self.uid != 0:
            return
        setpriv = shutil.which("setpriv")
        if setpriv is None:
            raise SetupError(
                "PostgreSQL cannot run as root, and `setpriv`, which switches its user, is missing. "
                "Run Plait as an ordinary user, or install util-linux."
            )
        nobody = pwd.getpwnam("nobody")
        self.uid, self.gid = nobody.pw_uid, nobody.pw_gid
        self.command_prefix = [
            setpriv,
            f"--reuid={self.uid}",
            f"--regid={self.gid}",
            "--clear-groups",
            "--inh-caps=+dac_override",
            "--ambient-caps=+dac_override",
            # Without this, access(2), with which PostgreSQL finds its programs, ignores the capability.
            "--securebits=+no_setuid_fixup",
            "--no-new-privs",
        ]

    def take(self, folder: Path) -> None:
        """Make the account the owner of a tree, such as one that root restored from a backup."""
        if folder.stat().st_uid != self.uid:
            # The top folder goes last, so an interrupted pass is repeated.
            for path in [*folder.rglob("*"), folder]:
                os.lchown(path, self.uid, self.gid)
        folder.chmod(0o700)
