"""Local stand-ins for a browser's push service and for Apple's. Each refuses what the real one would."""

import asyncio
import base64
import hmac
import json
import os
import re
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived, RequestReceived, StreamEnded

from tests.support.waiting import until

KEY_ID, TEAM, TOPIC = "KEY1234567", "TEAM123456", "org.example.plait"


def unpadded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def unwrapped(text):
    return base64.urlsafe_b64decode(text + "==")


def point_of(key):
    form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    return key.public_key().public_bytes(*form)


def key_at(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def verified(token, key):
    """The header and claims of an ES256 token."""
    signed, _, signature = token.rpartition(".")
    r, s = (int.from_bytes(half) for half in (unwrapped(signature)[:32], unwrapped(signature)[32:]))
    key.verify(utils.encode_dss_signature(r, s), signed.encode(), ec.ECDSA(hashes.SHA256()))
    header, claims = (json.loads(unwrapped(part)) for part in signed.split("."))
    assert header["alg"] == "ES256"
    return header, claims


def decrypted(body, key, auth):
    """RFC 8291, section 3.4, written apart from the library that the server encrypts with."""

    def derive(salt, material, info, length):
        return hmac.digest(hmac.digest(salt, material, "sha256"), info + b"\1", "sha256")[:length]

    salt, sender, record = body[:16], body[21 : 21 + body[20]], body[21 + body[20] :]
    shared = key.exchange(ec.ECDH(), key_at(sender))
    material = derive(auth, shared, b"WebPush: info\0" + point_of(key) + sender, 32)
    cipher = AESGCM(derive(salt, material, b"Content-Encoding: aes128gcm\0", 16))
    plain = cipher.decrypt(derive(salt, material, b"Content-Encoding: nonce\0", 12), record, None).rstrip(
        b"\0"
    )
    assert plain.endswith(b"\2")
    return plain[:-1]


class Mailbox:
    """One device at a service. `refusals` are the answers to its next requests."""

    def __init__(self, target):
        self.target, self.received, self.refusals, self.requests = target, [], [], 0

    async def next(self, count=1):
        """Waits until it has had this many in all."""
        await until(lambda: len(self.received) >= count)
        return self.received[count - 1]

    def deliver(self, notification):
        self.requests += 1
        if self.refusals:
            return self.refusals.pop(0)
        self.received.append(notification)
        return None


class PushServices:
    @classmethod
    @asynccontextmanager
    async def running(cls):
        self = cls()
        self.faults, self.apple_tokens, self._browsers, self._phones = [], set(), {}, {}
        self._apple_key = ec.generate_private_key(ec.SECP256R1())
        async with AsyncExitStack() as stack:
            app = web.Application()
            app.router.add_post("/{name}", self._web_push)
            runner = web.AppRunner(app)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            host = f"127.0.0.1:{runner.addresses[0][1]}"
            self.url = f"http://{host}"

            apple = await asyncio.start_server(self._http2, "127.0.0.1", 0)
            stack.callback(apple.close)
            key_file = Path(stack.enter_context(TemporaryDirectory()), "apple.p8")
            form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            key_file.write_bytes(self._apple_key.private_bytes(*form))
            self.env = {
                "PLAIT_ALLOW_PRIVATE": host,
                "PLAIT_PUSH_SECONDS": "0.05",
                "PLAIT_APNS_URL": f"http://127.0.0.1:{apple.sockets[0].getsockname()[1]}",
                "PLAIT_APNS_KEY": str(key_file),
                "PLAIT_APNS_KEY_ID": KEY_ID,
                "PLAIT_APNS_TEAM": TEAM,
                "PLAIT_APNS_TOPIC": TOPIC,
            }
            yield self
        assert self.faults == []

    def browser(self, server_key):
        name, key, auth = os.urandom(8).hex(), ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        keys = {"p256dh": unpadded(point_of(key)), "auth": unpadded(auth)}
        mailbox = Mailbox({"service": "web", "endpoint": f"{self.url}/{name}", "keys": keys})
        self._browsers[name] = mailbox, server_key, key, auth
        return mailbox

    def phone(self):
        token = os.urandom(32).hex()
        self._phones[token] = Mailbox({"service": "apns", "token": token})
        return self._phones[token]

    async def _web_push(self, request):
        try:
            mailbox, server_key, key, auth = self._browsers[request.match_info["name"]]
            headers, body = request.headers, await request.read()
            token, named = re.fullmatch(r"vapid t=(\S+), k=(\S+)", headers["authorization"]).groups()
            _, claims = verified(token, key_at(unwrapped(server_key)))
            assert named == server_key and claims["aud"] == self.url
            assert 0 < claims["exp"] - time.time() <= 86400 and claims["sub"].startswith(
                ("mailto:", "https:")
            )
            assert headers["content-encoding"] == "aes128gcm" and int(headers["ttl"]) > 0
            assert re.fullmatch(r"[\w-]{1,32}", headers["topic"]) and len(body) <= 4096
            notification = json.loads(decrypted(body, key, auth))
        except Exception as error:
            self.faults.append(error)
            return web.Response(status=400)
        return web.Response(status=mailbox.deliver(notification) or 201, headers={"location": "/elsewhere"})

    async def _http2(self, reader, writer):
        """It speaks nothing else, like Apple's."""
        connection = H2Connection(H2Configuration(client_side=False, header_encoding="utf-8"))
        connection.initiate_connection()
        headers, bodies = {}, {}
        while data := await reader.read(65536):
            for event in connection.receive_data(data):
                if isinstance(event, RequestReceived):
                    headers[event.stream_id], bodies[event.stream_id] = dict(event.headers), b""
                elif isinstance(event, DataReceived):
                    bodies[event.stream_id] += event.data
                    connection.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                elif isinstance(event, StreamEnded):
                    status, reason = self._apns(headers.pop(event.stream_id), bodies.pop(event.stream_id))
                    connection.send_headers(event.stream_id, [(":status", str(status))])
                    body = json.dumps({"reason": reason}).encode() if reason else b""
                    connection.send_data(event.stream_id, body, end_stream=True)
            writer.write(connection.data_to_send())
        writer.close()

    def _apns(self, headers, body):
        try:
            mailbox = self._phones[headers[":path"].removeprefix("/3/device/")]
            token = headers["authorization"].removeprefix("bearer ")
            header, claims = verified(token, self._apple_key.public_key())
            assert (header["kid"], claims["iss"], headers["apns-topic"]) == (KEY_ID, TEAM, TOPIC)
            assert 0 <= time.time() - claims["iat"] < 3600
            assert (headers[":method"], headers["apns-push-type"]) == ("POST", "alert")
            assert len(headers["apns-collapse-id"]) <= 64 and len(body) <= 4096
        except Exception as error:
            self.faults.append(error)
            return 403, "InvalidProviderToken"
        self.apple_tokens.add(token)
        return mailbox.deliver(json.loads(body)) or (200, None)
