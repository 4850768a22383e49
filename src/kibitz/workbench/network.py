"""Where the server listens, and the names that it answers to. The addresses come from the system, with no traffic."""

import errno
import ipaddress
import socket

import ifaddr
from tornado.netutil import bind_sockets

from kibitz.rules.errors import KibitzError

LOOPBACK = "127.0.0.1"
# The same port each time lets the links of a playtest outlive a restart.
USUAL_PORT, _PORTS_TRIED = 8642, 20
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tailscale", "wg", "hyper-v", "virtual")


def listen(port: int | None, *, is_shared: bool) -> list[socket.socket]:
    for tried in [*range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED), 0] if port is None else [port]:
        try:
            return bind_sockets(tried, "0.0.0.0" if is_shared else LOOPBACK, socket.AF_INET)
        except OSError as error:
            cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
    raise KibitzError(f"cannot listen on port {tried}: {cause}\nName another with --port.")


def own_addresses() -> list[str]:
    """Those by which other machines may reach this one, the likeliest first."""
    found = []
    for adapter in ifaddr.get_adapters():
        for address in (ipaddress.ip_address(each.ip) for each in adapter.ips if isinstance(each.ip, str)):
            if not address.is_loopback:
                is_virtual = adapter.nice_name.lower().startswith(_VIRTUAL)
                found.append(((address.is_link_local, is_virtual, not address.is_private), str(address)))
    return [address for _, address in sorted(found)]


def is_our_name(host: str, *, is_shared: bool) -> bool:
    """Any other name may be a stranger's, which has been pointed at this machine to let a web page in."""
    if host in (LOOPBACK, "localhost", "[::1]"):
        return True
    name = socket.gethostname().lower().removesuffix(".local")
    return is_shared and host in (f"{name}.local", *own_addresses())
