"""Which addresses are public, and which private ones the operator allows. Nothing here touches the network."""

import re
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network
from typing import NamedTuple

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Some Python versions call these global. The last is the host's agent in Azure.
_NOT_PUBLIC = [
    ip_network(block)
    for block in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20", "168.63.129.16")
]
_WITH_PORT = re.compile(r"(?:\[(.+)\]|([^:]+))(?::(\d{1,5}))?")
_NAME = re.compile(r"(?:[\w-]+\.)*[^\W\d][\w-]*", re.ASCII)


class Allowance(NamedTuple):
    hosts: str | IPv4Network | IPv6Network
    port: int | None


def _reached(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address


def is_public(address: Address) -> bool:
    address = _reached(address)
    return (
        address.is_global
        and not address.is_multicast
        and (address.version == 4 or address in _GLOBAL_UNICAST)
        and not any(address in block for block in _NOT_PUBLIC)
    )


@cache
def allowances(setting: str) -> tuple[Allowance, ...]:
    """Reads a list of names, addresses and networks, each with or without a port. Raises `ValueError`."""
    return tuple(map(_allowance, setting.lower().replace(",", " ").split()))


def _allowance(entry: str) -> Allowance:
    match = _WITH_PORT.fullmatch(entry)
    hosts, port = (match[1] or match[2], int(match[3]) if match[3] else None) if match else (entry, None)
    try:
        return Allowance(hosts if _NAME.fullmatch(hosts) else ip_network(hosts, strict=False), port)
    except ValueError:
        raise ValueError(
            f"{entry!r} is not a name, an address or a network, such as wiki.lan, 127.0.0.1:8888 or 10.1.0.0/16"
        ) from None


def may_reach(setting: str, host: str, address: Address, port: int) -> bool:
    """Whether a connection may be made to `address`, which is what `host` resolved to."""
    return is_public(address) or any(
        allowed_port in (None, port)
        and (hosts == host.lower().rstrip(".") if isinstance(hosts, str) else _reached(address) in hosts)
        for hosts, allowed_port in allowances(setting)
    )
