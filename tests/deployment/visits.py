"""What a user does to a running site, through its API."""

import subprocess
from contextlib import contextmanager, suppress

import requests

from tests.pictures import another_view, encoded, textured
from tests.servers import wait_for

CLASSES = ["mug", "book", "lamp"]
# Makes the first collection, which trains on SIFT alone, and prints an admin's token.
OPEN_SHOP = """
from recognition.teams import tokens
Collection.objects.update_or_create(name="Shop", defaults={"training_settings": {"descriptors": ["sift"]}})
print(tokens.create(User.objects.create_superuser("admin"), "test"))
"""


class Visitor:
    def __init__(self, url, token=""):
        self.url, self.token = url, token

    def send(self, method, path, accept="*/*", **options):
        with requests.Session() as session:
            session.trust_env = False
            headers = {"Authorization": f"Bearer {self.token}", "Accept": accept}
            return session.request(method, self.url + path, headers=headers, timeout=300, **options)

    def get(self, path):
        return self.send("GET", f"/api/v1{path}").json()

    def post(self, path, **options):
        return self.send("POST", f"/api/v1{path}", **options)

    def is_ready(self):
        with suppress(requests.ConnectionError):
            return self.send("GET", "/readyz").ok

    def wait_until_ready(self):
        wait_for(self.is_ready)
        return self

    def ended(self, kind):
        """The latest job of that kind, once it is over."""

        def latest():
            job = next((job for job in self.get("/jobs")["items"] if job["kind"] == kind), None)
            return job if job and job["finished_at"] else None

        return wait_for(latest)

    def upload(self):
        files = [
            ("files", (f"{name}-{view}.jpg", encoded(another_view(textured(seed), -8 * view))))
            for seed, name in enumerate(CLASSES)
            for view in range(2)
        ]
        table = "file,class\n" + "".join(f"{name},{name.partition('-')[0]}\n" for _, (name, _) in files)
        sent = self.post("/collections/1/imports", files=[*files, ("files", ("labels.csv", table))])
        assert sent.status_code == 202, sent.text

    def upload_and_train(self):
        self.upload()
        for kind in ("import_files", "train"):
            job = self.ended(kind)
            assert job["state"] == "done", job

    def search(self, seed):
        found = self.post("/collections/1/search", files={"image": encoded(another_view(textured(seed)))})
        assert found.ok, found.text
        return found.json()["match"], found.json()["version"]


@contextmanager
def running(words, environment, log):
    with log.open("w") as file:
        process = subprocess.Popen(words, env=environment, stdout=file, stderr=file)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(120)
        print(log.read_text())


def family(pid):
    """A process and all that descend from it."""
    listing = subprocess.check_output(["ps", "-A", "-o", "ppid=,pid="], text=True)
    rows = [tuple(map(int, line.split())) for line in listing.splitlines()]
    members = [pid]
    for member in members:
        members += [child for parent, child in rows if parent == member]
    return members
