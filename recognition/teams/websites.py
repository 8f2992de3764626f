"""The websites that may frame a collection's public search, or call it from their visitors' browsers."""

import ipaddress
import re
from urllib.parse import urlsplit

import idna

from recognition.errors import UserError
from recognition.locks import exclusively
from recognition.models import Collection
from recognition.models.sharing import Website

# They all go into one header, and proxies allow about 4 kB for a response's headers.
MAX_WEBSITES = 20
MAX_ORIGIN_LENGTH = 150
DEFAULT_PORTS = {"http": 80, "https": 443}
NOT_AN_ADDRESS = "That is not a website’s address. Give one such as https://shop.example.com."


def origin_of(address: str) -> str:
    """The scheme, host and port of any page's address, spelled as browsers send them."""
    address = address.strip()
    if "*" in address.partition("?")[0]:
        raise UserError("Wildcards are not allowed. Add each website by its own address.")
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
        # The standard library's codec would turn straße.de into strasse.de, which is someone else's.
        host = idna.encode(parts.hostname or "", uts46=True).decode()
        if re.fullmatch(r"[0-9]+|0x.*", host.rpartition(".")[2]):
            ipaddress.IPv4Address(host)
        port = parts.port
    except ValueError as error:
        raise UserError(NOT_AN_ADDRESS) from error
    origin = f"{parts.scheme}://{host}"
    if port not in (None, DEFAULT_PORTS.get(parts.scheme)):
        origin += f":{port}"
    is_plain = not re.search(r"[@\s]|:$", parts.netloc) and address.isprintable() and host != "null"
    if parts.scheme not in DEFAULT_PORTS or not is_plain or len(origin) > MAX_ORIGIN_LENGTH:
        raise UserError(NOT_AN_ADDRESS)
    return origin


def add(collection: Collection, address: str) -> Website:
    """One that is listed already is given as it is."""
    origin = origin_of(address)
    with exclusively(f"websites {collection.pk}"):
        if collection.websites.exclude(origin=origin).count() >= MAX_WEBSITES:
            raise UserError(f"A collection may list {MAX_WEBSITES} websites. Remove one first.")
        return collection.websites.get_or_create(origin=origin)[0]


def allowed_origins(collection_pk: int) -> list[str]:
    """None at all while the collection's search is not public."""
    listed = Website.objects.filter(collection__pk=collection_pk, collection__public_search=True)
    return list(listed.values_list("origin", flat=True))
