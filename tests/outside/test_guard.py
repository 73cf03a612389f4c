"""Connections are tried only to listeners that the test starts. Other ranges are classified with no connection."""

import asyncio
import gzip
import socket
from ipaddress import ip_address

import pytest

from plait.config import Config, from_environment
from plait.embedded.errors import SetupError
from plait.outside import addresses, guard
from tests.support.scripted_web import drop, hang, redirect, respond

PRIVATE = """0.0.0.0 10.0.0.1 100.64.0.1 127.9.9.9 169.254.1.1 172.31.255.255 192.168.1.1 192.0.0.8 198.18.0.1 224.0.0.1
240.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1
2002:a00:1::1 2001::1 2001:db8::1"""
PUBLIC = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808"


def allowing(site):
    return Config(allow_private=f"127.0.0.1:{site.port}")


def test_only_addresses_of_the_open_internet_are_public():
    assert [
        it for it in (PRIVATE + " " + PUBLIC).split() if addresses.is_public(ip_address(it))
    ] == PUBLIC.split()


@pytest.mark.parametrize(
    ("host", "address", "port", "expected"),
    [
        ("WIKI.lan.", "192.168.0.9", 80, True),
        ("other.wiki.lan", "192.168.0.9", 80, False),
        ("any", "10.1.200.3", 22, True),
        ("any", "::ffff:10.1.0.1", 80, True),
        ("any", "10.2.0.1", 80, False),
        ("any", "172.16.0.1", 8888, True),
        ("any", "172.16.0.1", 5432, False),
        ("any", "fd00::1", 443, True),
        ("any", "fd00::1", 80, False),
        ("any", "fd01::7", 80, True),
    ],
)
def test_operator_allows_names_networks_and_ports(host, address, port, expected):
    setting = "Wiki.lan, 10.1.0.0/16 172.16.0.1:8888,[fd00::1]:443, fd01::/64"
    assert addresses.may_reach(setting, host, ip_address(address), port) == expected


@pytest.mark.parametrize("entry", ["http://wiki.lan", "10.0.0.300", "*"])
def test_mistyped_allowance_stops_the_start_and_is_named(monkeypatch, entry):
    monkeypatch.setenv("PLAIT_ALLOW_PRIVATE", f"wiki.lan,{entry}")
    with pytest.raises(SetupError) as error:
        from_environment()
    assert entry in str(error.value)


@pytest.mark.parametrize(
    "url", ["ftp://a.test/", "file:///notes.md", "http://", "http://a:b@a.test/", "http://a.test:99999"]
)
def test_only_plain_web_addresses_are_taken(url):
    with pytest.raises(guard.Refused):
        guard.parse(url)


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"]
)
async def test_private_address_is_refused_however_it_is_spelled(site, host):
    with pytest.raises(guard.Refused, match="PLAIT_ALLOW_PRIVATE"):
        await guard.request(Config(), "GET", f"http://{host}:{site.port}/")
    assert site.seen == []


async def test_redirect_to_a_private_address_is_refused(site, other_site):
    site.routes = {"/near": redirect("/page"), "/page": "Here", "/away": redirect(other_site.url)}
    assert (
        await guard.request(allowing(site), "GET", f"{site.url}/near", follow_redirects=True)
    ).text == "Here"
    with pytest.raises(guard.Refused):
        await guard.request(allowing(site), "GET", f"{site.url}/away", follow_redirects=True)
    assert other_site.seen == []


async def test_name_is_resolved_once_and_judged_by_its_answer(site, monkeypatch):
    asked = []

    async def resolve(host, port, **_):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    monkeypatch.setattr(asyncio.get_running_loop(), "getaddrinfo", resolve)
    url = f"http://shop.test:{site.port}/"
    with pytest.raises(guard.Refused):
        await guard.request(Config(), "GET", url)
    await guard.request(allowing(site), "GET", url)
    assert asked == ["shop.test", "shop.test"]
    assert [seen.headers["host"] for seen in site.seen] == [f"shop.test:{site.port}"]


async def test_proxy_in_the_environment_is_not_used(site, other_site, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, other_site.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    await guard.request(allowing(site), "GET", site.url)
    assert (len(site.seen), other_site.seen) == (1, [])


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        (respond(body=bytes(2**20 + 1)), "over the limit of 1 MB"),
        (respond(body=gzip.compress(bytes(2**23)), headers={"content-encoding": "gzip"}), "over the limit"),
        (respond(body=b"plain", headers={"content-encoding": "gzip"}), "garbled"),
        (redirect("/"), "redirects more than 5 times"),
        (redirect("ftp://a.test/"), "not a web address"),
        (drop, "broke off"),
        (hang, "no whole response"),
    ],
)
async def test_response_past_a_limit_fails_with_the_cause(site, route, cause):
    site.routes["/"] = route
    seconds = 0.1 if route is hang else 30
    with pytest.raises(guard.Failure, match=cause):
        await guard.request(
            allowing(site), "GET", site.url, follow_redirects=True, max_bytes=2**20, seconds=seconds
        )
