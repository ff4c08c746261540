"""Our servers answer only under names that no outsider controls.

A web page can point its own name at 127.0.0.1, and then read whatever answers there (DNS rebinding). Its requests still
carry that name as their `Host`.
"""

import re
import socket
from collections.abc import Iterable
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv6Address, ip_address

_NAME_AND_PORT = re.compile(r"(?:\[([^\]]+)\]|([\w.-]+))(?::\d*)?", re.ASCII).fullmatch
# Public DNS has none of these, nor a name without a dot.
_PRIVATE_ENDINGS = ".local", ".internal", ".home.arpa"


class OwnHosts:
    """The hosts that a server answers: addresses, this machine's names, and those allowed, where `*` is any text."""

    def __init__(self, allowed: Iterable[str] = ()) -> None:
        names = "localhost", "*.localhost", socket.gethostname(), *allowed
        self._patterns = [name.partition(":")[0].lower().removesuffix(".") for name in names]

    def include(self, host: str, reached_at: str) -> bool:
        """Tells whether to answer a request with this `Host`, which came in at one of the machine's addresses."""
        if not host:  # some probes send none, but every browser does
            return True
        named = _NAME_AND_PORT(host)
        name = (named[1] or named[2]).lower().removesuffix(".") if named else ""
        if _address(name) or any(fnmatchcase(name, pattern) for pattern in self._patterns):
            return True
        # Only the local network can forge a private name, and it can reach a server that listens to it anyway.
        is_private = bool(name) and ("." not in name or name.endswith(_PRIVATE_ENDINGS))
        return is_private and (own := _address(reached_at)) is not None and not own.is_loopback


def is_loopback(host: str) -> bool:
    """Tells whether a host's name or address can only be this machine."""
    return host == "localhost" or ((address := _address(host)) is not None and address.is_loopback)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
