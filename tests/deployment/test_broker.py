import socket
from queue import Empty

import pytest
from kombu.exceptions import OperationalError

from recognition.system import certificates
from searchsite import broker, celery
from tests.servers import free_port, redis_server


@pytest.fixture
def embedded(settings, tmp_path, monkeypatch):
    """Gives a function that takes the next step's id from a queue."""
    settings.DATA_DIR = tmp_path / "what?mode=ro#100%"
    settings.DATA_DIR.mkdir()
    monkeypatch.setattr(celery, "app", celery.configured("embedded://localhost"))
    with celery.app.connection_for_read() as connection:
        yield lambda queue: connection.SimpleQueue(queue, no_ack=True).get_nowait().payload[0][0]


def test_each_message_arrives_once_and_in_order_by_a_file_in_the_data_folder(embedded, settings, tmp_path):
    celery.send_steps([1, 2], "imports")
    celery.send_steps([3], "training")
    assert [embedded("training"), embedded("imports"), embedded("imports")] == [3, 1, 2]
    with pytest.raises(Empty):
        embedded("imports")
    assert set(tmp_path.rglob("*")) == {settings.DATA_DIR, settings.DATA_DIR / broker.FILE}


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"not a database" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 4096),
    ],
    ids=["deleted", "overwritten", "one page damaged"],
)
def test_a_lost_file_is_made_again_under_a_listening_worker(embedded, settings, harm):
    celery.send_steps([1, 2], "imports")
    assert embedded("imports") == 1
    harm(settings.DATA_DIR / broker.FILE)
    celery.send_steps([3], "imports")
    assert embedded("imports") == 3


def test_sending_to_a_frozen_redis_gives_up(monkeypatch):
    monkeypatch.setattr(celery, "REDIS_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(celery, "app", celery.configured(f"redis://127.0.0.1:{silent.getsockname()[1]}"))
        with pytest.raises(OperationalError, match="Timeout"):
            celery.send_steps([1], "imports")


@pytest.mark.servers
def test_redis_over_tls_must_have_a_trusted_certificate_for_its_name(tmp_path, monkeypatch):
    pem, port = certificates.issue(tmp_path, ["localhost"]), free_port()
    trusting = f"?ssl_ca_certs={tmp_path / certificates.AUTHORITY}"

    def send(host, query=""):
        monkeypatch.setattr(celery, "app", celery.configured(f"rediss://{host}:{port}/0{query}"))
        celery.send_steps([1], "imports")

    tls = ["--tls-port", port, "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
    with redis_server(*tls):
        send("localhost", trusting)
        for host, query in [("localhost", ""), ("127.0.0.1", trusting)]:
            with pytest.raises(OperationalError, match="certificate verify failed"):
                send(host, query)
