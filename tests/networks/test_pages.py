from dataclasses import replace

import pytest
from django.urls import reverse

from recognition import networks
from recognition.networks import fetching
from recognition.vision.networks.weights import WEIGHTS, DownloadError, folder
from tests.servers import wait_for


@pytest.fixture(params=["home", "versions"])
def page(request, client, owner, collection):
    client.force_login(owner)
    url = reverse(request.param, args=[collection.pk] if request.param == "versions" else [])
    return lambda: client.get(url).text


def promote(user):
    user.is_staff = user.is_superuser = True
    user.save()


def test_it_shows_size_and_progress(page, place, monkeypatch):
    monkeypatch.setitem(WEIGHTS, "siglip", replace(WEIGHTS["siglip"], size=1_500_000_000))
    place("siglip", WEIGHTS["siglip"].part, bytes(3_000_000))
    assert "3 of 1,500 MB" in page()


def test_only_an_admin_is_told_why_it_failed_and_where_the_files_go(page, hub, owner):
    hub.status = 403
    with pytest.raises(DownloadError):
        list(fetching.follow(WEIGHTS))
    assert "DINOv2 and SigLIP 2 could not be downloaded" in page()
    assert "error 403" not in page()
    assert str(folder()) not in page()
    promote(owner)
    assert "error 403" in page()
    assert str(folder()) in page()


def test_it_says_how_to_turn_them_on(page, settings, owner):
    settings.USE_LEARNED = False
    promote(owner)
    assert "without <code>TREESIGHT_LEARNED=0" in page()


def test_once_they_are_here_only_a_page_that_waited_says_so(page, client, place):
    for name in WEIGHTS:
        place(name)
    assert 'id="networks"' not in page()
    assert "The networks have arrived" in client.get(reverse("networks")).text


def test_an_admin_can_try_again(client, owner, hub):
    hub.status = 503
    fetching.start()
    wait_for(fetching.failure, 20)
    hub.status = 200
    client.force_login(owner)
    assert client.post(reverse("retry_networks")).status_code == 403
    assert fetching.failure()
    promote(owner)
    assert client.post(reverse("retry_networks")).status_code == 200
    wait_for(lambda: not networks.missing(), 20)
