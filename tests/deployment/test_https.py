from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder, Store

from recognition.system import certificates

PHONE = {"REMOTE_ADDR": "192.168.1.7", "HTTP_HOST": "192.168.1.20:8000"}


@pytest.fixture
def own(settings, tmp_path):
    settings.CERTIFICATE, settings.CERTIFICATES_DIR = "own", tmp_path
    settings.ALLOWED_HOSTS = ["192.168.1.20", "localhost"]
    certificates.issue(tmp_path, settings.ALLOWED_HOSTS)


def test_phones_need_not_trust_again_when_the_private_address_changes(tmp_path):
    certificates.issue(tmp_path, ["192.168.1.20"])
    trusted = certificates.authority(tmp_path)
    served = x509.load_pem_x509_certificate(certificates.issue(tmp_path, ["10.0.0.5"]).read_bytes())
    phone = PolicyBuilder().store(Store([trusted]))
    assert phone.build_server_verifier(x509.IPAddress(ip_address("10.0.0.5"))).verify(served, [])
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


@pytest.mark.parametrize("host", ["shop.example", "203.0.113.9"])
def test_an_authority_vouches_for_no_public_host_that_it_was_not_made_for(tmp_path, host):
    def permitted():
        limits = certificates.authority(tmp_path).extensions.get_extension_for_class(x509.NameConstraints)
        return {str(name.value).removesuffix("/32") for name in limits.value.permitted_subtrees}

    certificates.issue(tmp_path, ["localhost"])
    assert permitted() == {*certificates.PRIVATE, "localhost"}
    certificates.issue(tmp_path, ["localhost", host])
    assert permitted() == {*certificates.PRIVATE, "localhost", host}


def test_a_damaged_authority_is_replaced(tmp_path):
    (tmp_path / certificates.AUTHORITY).write_text("cut sh")
    served = x509.load_pem_x509_certificate(certificates.issue(tmp_path, ["localhost"]).read_bytes())
    assert served.issuer == certificates.authority(tmp_path).subject


def test_no_other_machine_signs_in_over_plain_http(client, own, db):
    sent = client.post("/login/", {"username": "ada", "password": "secret"}, **PHONE)
    assert (sent.status_code, sent.url) == (307, "https://192.168.1.20:8000/login/")
    assert client.get("/login/", **PHONE | {"HTTP_HOST": "localhost"}).status_code == 307
    assert client.get("/login/", secure=True, **PHONE).status_code == 200
    assert client.get("/healthz", **PHONE).status_code == 200


@pytest.mark.parametrize(("asked", "path"), [("/join/abc/", "/join/abc/"), ("@other.example", "/")])
def test_the_trust_page_leads_on_within_the_site(client, own, asked, path):
    assert f'href="https://192.168.1.20:8000{path}"' in client.get("/trust/", {"next": asked}, **PHONE).text


def test_the_download_holds_no_key(client, own, tmp_path):
    content = client.get("/trust/treesight.crt", **PHONE).content
    assert x509.load_der_x509_certificate(content) == certificates.authority(tmp_path)
