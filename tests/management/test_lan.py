"""These connect to loopback only, and name the network's address in the Host header."""

import hashlib
import re
import socket
import ssl
import subprocess

import cv2
import numpy as np
import pytest
import requests
from ifaddr import IP, Adapter

from recognition.errors import UserError
from searchsite import network
from tests.servers import Site, program


@pytest.fixture
def certificate(tmp_path):
    files = tmp_path / "site.pem", tmp_path / "key.pem"
    words = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([program("openssl"), *words, "-out", files[0], "-keyout", files[1]], check=True)
    return files


def adapters(monkeypatch, **addresses):
    found = [Adapter(name, name, [IP(address, 24, name)]) for name, address in addresses.items()]
    monkeypatch.setattr("ifaddr.get_adapters", lambda: found)


def scanned(printed):
    """What a camera reads from a terminal, where each character is two squares, one above the other."""
    lines = [line[4:] for line in printed.splitlines() if "█" in line or "▀" in line]
    squares = np.array([[mark in light for mark in line] for line in lines for light in ("█▀", "█▄")])
    picture = np.kron(np.pad(squares[:-1], 4, constant_values=True), np.full((8, 8), 255)).astype(np.uint8)
    return cv2.QRCodeDetector().detectAndDecode(picture)[0]


def set_up(browser, site):
    token = re.search(r'data-csrf="(\w+)"', browser.get(site.setup_url).text)[1]
    form = {"username": "ada", "password1": "a long phrase", "password2": "a long phrase"}
    return browser.post(site.setup_url, form, headers={"Origin": site.url, "X-CSRFToken": token})


def test_the_phone_page_shows_a_code_once_phones_can_connect(settings, admin_client):
    assert "./run --lan" in admin_client.get("/phones/", HTTP_HOST="localhost").text
    settings.SITE_URL = "http://192.168.1.20:8000"
    page = admin_client.get("/phones/", HTTP_HOST="localhost").text
    assert "data:image/svg+xml" in page and 'value="http://192.168.1.20:8000/"' in page


def test_the_wifi_comes_before_bridges_and_public_addresses(monkeypatch):
    adapters(monkeypatch, lo="127.0.0.1", docker0="172.17.0.1", eth0="9.9.9.9", wlan0="192.168.1.20")
    assert network.lan_addresses() == ["192.168.1.20", "9.9.9.9", "172.17.0.1"]


def test_a_machine_with_no_network_is_told_so(monkeypatch):
    adapters(monkeypatch, lo="127.0.0.1", eth0="169.254.3.4")
    with pytest.raises(UserError, match="not on a network"):
        network.lan_addresses()


@pytest.fixture
def address():
    try:
        return network.lan_addresses()[0]
    except UserError as error:
        pytest.skip(str(error))


@pytest.mark.servers
def test_lan_over_plain_http_shows_a_code_and_answers_to_the_machines_address(tmp_path, address):
    with Site(tmp_path) as site:
        site.start("--lan", "--http", "--no-workers")
        port = site.url.rpartition(":")[2]
        for host, status in {address: 200, "stranger.example": 400}.items():
            page = requests.get(f"http://127.0.0.1:{port}/login/", headers={"Host": f"{host}:{port}"})
            assert page.status_code == status
    assert scanned(site.log.read_text()) == f"http://{address}:{port}"
    assert "could read the traffic" in site.log.read_text()


@pytest.mark.servers
def test_lan_speaks_https_to_a_phone_that_follows_the_code(tmp_path, address):
    with Site(tmp_path) as site, requests.Session() as owner:
        port = int(site.start("--lan", "--no-workers").url.rpartition(":")[2])
        owner.trust_env = False
        assert site.url == f"http://localhost:{port}" and "Sign out" in set_up(owner, site).text
        as_phone = {"Host": f"{address}:{port}", "Accept": "text/html"}
        page = requests.get(f"http://127.0.0.1:{port}/login/", headers=as_phone)
        assert f'href="https://{address}:{port}/login/"' in page.text and not page.cookies
        authority = requests.get(f"http://127.0.0.1:{port}/trust/treesight.crt", headers=as_phone).content
        phone = ssl.create_default_context(cadata=authority)
        with phone.wrap_socket(socket.create_connection(("127.0.0.1", port)), server_hostname=address) as tls:
            tls.sendall(f"GET /login/ HTTP/1.0\r\nHost: {address}:{port}\r\n\r\n".encode())
            answer = tls.makefile("rb").read()
        assert b" 200 " in answer.splitlines()[0] and b"; Secure" in answer
        fingerprint = hashlib.sha256(authority).digest().hex(" ").upper()
        assert fingerprint in owner.get(f"{site.url}/phones/").text
    assert scanned(printed := site.log.read_text()) == f"http://{address}:{port}/trust/"
    assert fingerprint in printed


@pytest.mark.servers
def test_with_a_certificate_one_signs_in_over_https(tmp_path, certificate):
    with Site(tmp_path) as site, requests.Session() as browser:
        site.start(
            "--lan",
            "--host=127.0.0.1",
            "--no-workers",
            "--certificate",
            certificate[0],
            "--key",
            certificate[1],
        )
        assert site.url.startswith("https://127.0.0.1:")
        browser.trust_env, browser.verify = False, str(certificate[0])
        assert "Sign out" in set_up(browser, site).text
        assert [cookie.secure for cookie in browser.cookies] == [True, True]


@pytest.mark.servers
def test_a_certificate_without_its_key_is_explained(tmp_path, certificate):
    done = Site(tmp_path).command("serve", "--certificate", certificate[0], check=False)
    assert (done.returncode, "belong together" in done.stderr) == (1, True)
