"""A site's own certificate authority, which phones trust once, and the certificates that it issues."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from django.conf import settings
from django.urls import reverse

from recognition.system.data_folder import replacing

AUTHORITY, SERVER = "authority.pem", "server.pem"
AUTHORITY_LIFE = timedelta(days=3650)
# Apple's devices refuse a certificate that lasts more than 825 days.
SERVER_LIFE = timedelta(days=800)
PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8", "fc00::/7")

Key = ec.EllipticCurvePrivateKey


def issue(folder: Path, hosts: Sequence[str]) -> Path:
    """A new certificate for `hosts`, with its key in the same file. The authority is kept if it can be."""
    names = [_name(host) for host in dict.fromkeys(hosts)]
    issuer, issuer_key = _kept_authority(folder, names) or _new_authority(folder, names)
    key = ec.generate_private_key(ec.SECP256R1())
    certificate = (
        _draft("Treesight", key, SERVER_LIFE)
        .issuer_name(issuer.subject)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), False)
        .sign(issuer_key, hashes.SHA256())
    )
    _save(folder / SERVER, certificate, key)
    return folder / SERVER


def authority(folder: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate((folder / AUTHORITY).read_bytes())


def fingerprint(certificate: x509.Certificate) -> str:
    return certificate.fingerprint(hashes.SHA256()).hex(" ").upper()


def _kept_authority(folder: Path, names: list[x509.GeneralName]) -> tuple[x509.Certificate, Key] | None:
    with suppress(FileNotFoundError, ValueError):
        kept = authority(folder)
        key = serialization.load_pem_private_key((folder / AUTHORITY).read_bytes(), None)
        permitted = kept.extensions.get_extension_for_class(x509.NameConstraints).value.permitted_subtrees
        lasts = kept.not_valid_after_utc > datetime.now(UTC) + SERVER_LIFE
        if isinstance(key, Key) and lasts and all(_is_within(name, permitted or []) for name in names):
            return kept, key
    return None


def _new_authority(folder: Path, names: list[x509.GeneralName]) -> tuple[x509.Certificate, Key]:
    """It can vouch only for private addresses and the site's names, so its key opens no other website."""
    permitted: list[x509.GeneralName] = [x509.IPAddress(ip_network(each)) for each in PRIVATE]
    permitted.append(x509.DNSName("localhost"))
    permitted += [
        x509.IPAddress(ip_network(name.value)) if isinstance(name, x509.IPAddress) else name
        for name in names
        if not _is_within(name, permitted)
    ]
    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    key, title = ec.generate_private_key(ec.SECP256R1()), f"Treesight {secrets.token_hex(3)}"
    certificate = (
        _draft(title, key, AUTHORITY_LIFE)
        .issuer_name(_subject(title))
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates, critical=True)
        .add_extension(x509.NameConstraints(permitted, None), critical=True)
        .sign(key, hashes.SHA256())
    )
    _save(folder / AUTHORITY, certificate, key)
    return certificate, key


def _draft(title: str, key: Key, life: timedelta) -> x509.CertificateBuilder:
    start = datetime.now(UTC) - timedelta(days=1)  # a phone's clock may be behind
    return (
        x509.CertificateBuilder()
        .subject_name(_subject(title))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + life)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )


def _subject(title: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, title)])


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host.strip("[]")))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode().lower())


def _is_within(name: x509.GeneralName, permitted: Sequence[x509.GeneralName]) -> bool:
    if isinstance(name, x509.IPAddress):
        networks = [ip_network(each.value) for each in permitted if isinstance(each, x509.IPAddress)]
        return any(name.value in network for network in networks)
    return name in permitted


def _save(path: Path, certificate: x509.Certificate, key: Key) -> None:
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        file.write(certificate.public_bytes(pem) + secret)


def first_visit(url: str) -> str:
    """Where a device that does not yet trust the site begins."""
    return urlsplit(url)._replace(scheme="http", path=reverse("trust")).geturl()


def own_fingerprint() -> str:
    return fingerprint(authority(settings.CERTIFICATES_DIR))
