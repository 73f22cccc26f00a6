"""Listen on an address, and work out the link that participants can use."""

import errno
import os
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil

from fairslate.core.errors import InputError

_EVERY_ADDRESS = ("0.0.0.0", "::")
#: How the names of the networks of containers, virtual machines and VPNs begin. No phone is on those.
_VIRTUAL = (
    "docker",
    "br-",
    "bridge",
    "veth",
    "virbr",
    "vbox",
    "vmnet",
    "vmware",
    "virtualbox",
    "tun",
    "utun",
    "wg",
    "tailscale",
)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, backlog=2048, dualstack_ipv6=host == "::")
        # Without it, a page waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except UnicodeError:
        raise InputError(f"[[--host]] {host!r} is not an address.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use by another program. Stop that, or choose another with [[--port]]."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Check [[--host]] and [[--port]]."
        ) from None


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses that another might reach, with real networks before virtual ones."""
    states = psutil.net_if_stats()
    found = [
        (name.lower().startswith(_VIRTUAL), ip_address(each.address))
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and name in states and states[name].isup
    ]
    ranked = sorted(found, key=lambda pair: pair[0])
    return [str(address) for _, address in ranked if not (address.is_loopback or address.is_link_local)]


def link_for(host: str, port: int, public_url: str | None) -> str:
    """The participants' link, ending in a slash."""
    if public_url:
        return public_url.rstrip("/") + "/"
    if host in _EVERY_ADDRESS:
        host = next(iter(network_addresses()), "127.0.0.1")
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def is_local(url: str) -> bool:
    """Whether a link works on this machine alone."""
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
