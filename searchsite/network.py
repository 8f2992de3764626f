"""The socket that a site listens on, and the names by which it is reached."""

import errno
import socket
import ssl
from ipaddress import IPv4Address
from pathlib import Path

import ifaddr

from recognition.errors import UserError

EVERYWHERE = ("0.0.0.0", "::", "")
# Bridges and tunnels have private addresses too, which a phone is unlikely to reach.
VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vboxnet", "lxc", "lxd", "tun", "utun", "wg")


def listen(host: str, port: int) -> socket.socket:
    """The socket is ours, so visitors wait and are not refused while the web server starts or restarts."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OverflowError as error:
        raise UserError("A port is a number from 0 to 65535.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = f"Is Treesight running already? If not, try --port {port + 1}."
            raise UserError(f"Port {port} is in use. {advice}") from error
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def url_host(host: str) -> str:
    if host in EVERYWHERE:
        return "localhost"
    return f"[{host}]" if ":" in host else host


def lan_addresses() -> list[str]:
    """The machine's own, likeliest first. They are read from its interfaces: nothing is sent."""
    found = [
        (adapter.name.startswith(VIRTUAL), not address.is_private, str(address))
        for adapter in ifaddr.get_adapters()
        for address in (IPv4Address(each.ip) for each in adapter.ips if each.is_IPv4)
        if not (address.is_loopback or address.is_link_local)
    ]
    if not found:
        raise UserError("This machine is not on a network. Connect it, or leave out --lan.")
    return [address for *_, address in sorted(found, key=lambda entry: entry[:2])]


def check_certificate(certificate: Path, key: Path | None) -> None:
    """Gunicorn would load them only at the first visit, and fail every one."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError as error:
        raise UserError(
            "The certificate and its key must be PEM files that belong together, with no passphrase."
        ) from error
    except OSError as error:
        raise UserError(f"The certificate or its key cannot be read: {error.strerror}.") from error
