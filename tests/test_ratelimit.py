from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from django.urls import reverse
from django.utils import timezone

from recognition import ratelimit
from recognition.models.teams import Attempt
from tests.servers import Site


@pytest.fixture
def sign_in(client, owner):
    def post(password, username="owner", address="127.0.0.1"):
        data = {"username": username, "password": password}
        return client.post(reverse("login"), data, REMOTE_ADDR=address).status_code

    return post


def test_five_wrong_passwords_stop_even_the_right_one_for_a_while(sign_in):
    assert [sign_in("wrong") for _ in range(6)] == [200] * 5 + [429]
    assert sign_in("password") == 429
    assert sign_in("password", address="192.0.2.7") == 302
    Attempt.objects.update(expires_at=timezone.now())
    assert sign_in("password") == 302


def test_right_passwords_are_not_counted(sign_in):
    assert {sign_in("password") for _ in range(35)} == {302}


def test_one_address_cannot_try_many_accounts(sign_in):
    assert [sign_in("wrong", f"user{number}") for number in range(31)] == [200] * 30 + [429]


def test_many_addresses_cannot_try_one_account(sign_in):
    assert [sign_in("wrong", address=f"192.0.2.{number}") for number in range(51)] == [200] * 50 + [429]


def test_the_admin_has_no_sign_in_of_its_own(client, admin_user):
    response = client.post("/admin/login/?next=/admin/", {"username": "admin", "password": "password"})
    assert response.url == "/login/?next=/admin/"
    assert "_auth_user_id" not in client.session


@pytest.mark.parametrize(
    ("proxies", "peer", "forwarded", "expected"),
    [
        (0, "192.0.2.1", "198.51.100.9", "192.0.2.1"),
        (1, "127.0.0.1", "203.0.113.5, 198.51.100.9", "198.51.100.9"),
        (2, "127.0.0.1", "203.0.113.5, 198.51.100.9", "203.0.113.5"),
        (1, "192.0.2.1", "", "192.0.2.1"),
        (0, "2001:db8::1:2", "", "2001:db8::/64"),
        (0, "::ffff:192.0.2.1", "", "192.0.2.1"),
    ],
)
def test_whose_address_counts(settings, rf, proxies, peer, forwarded, expected):
    settings.PROXIES = proxies
    assert ratelimit.address_of(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == expected


def test_a_limit_holds_across_processes_and_parallel_requests(tmp_path, backend):
    with Site(tmp_path, TREESIGHT_PUBLIC_SEARCHES="7", **backend) as site:
        site.start("--processes=2", "--no-workers")
        site.python("Collection.objects.create(name='Shop', public_search=True)")
        with ThreadPoolExecutor(12) as pool:
            statuses = list(pool.map(lambda _: requests.post(f"{site.url}/public/1/").status_code, range(24)))
    assert sorted(statuses) == [400] * 7 + [429] * 17
