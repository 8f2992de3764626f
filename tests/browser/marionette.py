"""Drives the system's Firefox by its own protocol. Playwright needs a newer one than Debian has."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager

from tests import servers

ENTER = "\ue007"
FIND = "return document.readyState == 'complete' && document.evaluate(arguments[0], document).iterateNext()"


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._read()
        self.call("NewSession")

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._read()
        assert not error, (command, parameters, error["message"])
        return result and result.get("value")

    def _read(self):
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        return json.loads(self.stream.read(int(length)))

    def open(self, url):
        self.call("Navigate", url=url)

    def find(self, path):
        """Waits for the element at an XPath, on whichever page it comes."""
        found = servers.wait_for(lambda: self.call("ExecuteScript", script=FIND, args=[path]), 360)
        [element] = found.values()
        return element

    def click(self, text):
        self.call("ElementClick", id=self.find(f"(//a | //button)[contains(., '{text}')]"))

    def type(self, element_id, text):
        """A file input takes a path."""
        self.call("ElementSendKeys", id=self.find(f"//*[@id='{element_id}']"), text=str(text))

    def press(self, key):
        presses = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": presses}])


@contextmanager
def launched(program, profile):
    port = servers.free_port()
    # With no names to look up, Firefox reaches only the site.
    preferences = {"marionette.port": port, "network.dns.disabled": True, "network.proxy.type": 0}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    words = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(words, env=os.environ | {"HOME": str(profile)}) as process:
        try:
            servers.wait_for(lambda: process.poll() is not None or servers.is_listening(port))
            with socket.create_connection(("127.0.0.1", port), 600) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
