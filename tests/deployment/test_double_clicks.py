"""Forms that reach a real server several times at once."""

import re
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.servers import Site

ACCOUNT = {"username": "ada", "password1": "correct horse", "password2": "correct horse"}


def test_each_form_acts_once_and_every_sender_is_told_so(backend, tmp_path):
    browser = requests.Session()
    browser.trust_env = False

    def send_thrice(url, **fields):
        fields["csrfmiddlewaretoken"] = re.search(r'data-csrf="(\w+)"', browser.get(url).text)[1]
        with ThreadPoolExecutor(3) as pool:
            answers = pool.map(lambda _: browser.post(url, fields, allow_redirects=False), range(3))
        return [answer.headers.get("Location") for answer in answers]

    with Site(tmp_path, **backend) as site, browser:
        assert send_thrice(site.start().setup_url, **ACCOUNT) == ["/"] * 3
        assert send_thrice(f"{site.url}/collections/new/", name="Shop") == ["/collections/1/upload/"] * 3
