"""Real Valkey, SeaweedFS and nginx, on loopback. They end with their block, or with the process that runs it."""

import asyncio
import json
import os
import re
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime, timedelta

import aiohttp
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from plait.embedded.processes import tethered
from tests.operating.programs import program
from tests.support.waiting import until
from tests.support.workspace import ROOT, reserve_port

DEPLOY = ROOT / "ops/deploy"


class Service:
    def __init__(self, folder):
        self.folder = folder / type(self).__name__.lower()
        self.folder.mkdir()
        self._ports, self._running = AsyncExitStack(), AsyncExitStack()

    async def __aenter__(self):
        try:
            await self.start()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_):
        await self.kill()
        await self._ports.aclose()

    def free_port(self):
        return self._ports.enter_context(reserve_port()).getsockname()[1]

    async def kill(self):
        if getattr(self, "process", None):
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, 9)
            self.process = None
        await self._running.aclose()

    async def _launch(self, name, *arguments, port, **env):
        log, env = self.folder / "output.log", {"PATH": os.defpath, "HOME": str(self.folder), **env}
        command = [await program(name), *map(str, arguments)]
        self.process = await self._running.enter_async_context(tethered(command, log, env))

        async def is_listening():
            assert self.process.returncode is None, log.read_text()
            with suppress(OSError):
                (await asyncio.open_connection("127.0.0.1", port))[1].close()
                return True

        await until(is_listening, 120)


class Valkey(Service):
    def __init__(self, folder):
        super().__init__(folder)
        self.port = self.free_port()
        self.env = {"PLAIT_VALKEY_URL": f"valkey://:secret@127.0.0.1:{self.port}/0"}

    async def start(self):
        options = {
            "bind": "127.0.0.1",
            "port": self.port,
            "requirepass": "secret",
            "dir": self.folder,
            "save": "",
        }
        arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
        await self._launch("valkey-server", *arguments, port=self.port)


class Seaweed(Service):
    def __init__(self, folder):
        super().__init__(folder)
        parts = ("master", "volume", "filer", "s3")
        self._numbers = {
            f"{part}.{kind}": self.free_port() for part in parts for kind in ("port", "port.grpc")
        }
        self.env = {
            "PLAIT_BLOB_URL": "s3://plait/site",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._numbers['s3.port']}",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "plait",
            "AWS_SECRET_ACCESS_KEY": "secret",
        }

    async def start(self):
        keys = [{"accessKey": "plait", "secretKey": "secret"}]
        identities = self.folder / "s3.json"
        identities.write_text(
            json.dumps({"identities": [{"name": "plait", "credentials": keys, "actions": ["Admin"]}]})
        )
        options = self._numbers | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": self.folder,
            "master.peers": "none",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 40,
            "volume.minFreeSpace": "0",
            "filer.localSocket": self.folder / "filer.sock",
            "s3": "true",
            "s3.config": identities,
            "s3.localSocket": self.folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        arguments = [f"-{name}={value}" for name, value in options.items()]
        await self._launch("weed", "-logtostderr=true", "server", *arguments, port=self._numbers["s3.port"])
        # A folder there is a bucket, and a file in it shows that the volume server has joined.
        url = f"http://127.0.0.1:{self._numbers['filer.port']}/buckets/plait/ready"
        async with aiohttp.ClientSession() as http:

            async def takes_files():
                async with http.put(url, data=b"ready" * 1000) as response:
                    return response.ok

            await until(takes_files, 120)


class Nginx(Service):
    """Runs the configuration that Plait ships, with this machine's addresses and a plain port beside the TLS one."""

    def __init__(self, folder, port, nodes):
        super().__init__(folder)
        self.port, self.tls_port, self.certificate = port, self.free_port(), self.folder / "fullchain.pem"
        self._nodes = nodes

    async def start(self):
        self._certify()
        site = (DEPLOY / "nginx.conf").read_text()
        for pattern, replacement in {
            r"server 127.0.0.1:8420(.*)": "".join(rf"server 127.0.0.1:{port}\1" for port in self._nodes),
            "listen 80;": f"listen 127.0.0.1:{self.free_port()};",
            "listen 443 ssl;": f"listen 127.0.0.1:{self.tls_port} ssl; listen 127.0.0.1:{self.port};",
            "/etc/ssl/plait": str(self.folder),
        }.items():
            site, found = re.subn(pattern, replacement, site)
            assert found, pattern
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {self.folder / kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            f"{'user root root;' * (os.geteuid() == 0)} daemon off; pid {self.folder}/pid; error_log stderr;"
            f"events {{ worker_connections 4096; }} http {{ access_log off; {scratch}\n{site} }}"
        )
        await self._launch("nginx", "-e", "stderr", "-c", self.folder / "nginx.conf", port=self.port)

    def _certify(self):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        name = x509.Name.from_rfc4514_string("CN=localhost")
        certificate = (
            x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
            .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
            .sign(key, hashes.SHA256())
        )
        pem = serialization.Encoding.PEM
        self.certificate.write_bytes(certificate.public_bytes(pem))
        (self.folder / "privkey.pem").write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )
