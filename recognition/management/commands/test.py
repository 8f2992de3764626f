import os
import sys
from importlib.util import find_spec

from django.core.management import BaseCommand

from recognition.system import data_folder


class Command(BaseCommand):
    help = "Run the tests on every core, or with --quick only the quick ones. Further words go to pytest."

    def run_from_argv(self, argv: list[str]) -> None:
        if not data_folder.IS_CHECKOUT or not find_spec("pytest_django"):
            sys.exit("The tests come with the source: run ./run test in a clone.")
        os.chdir(data_folder.CHECKOUT)
        del os.environ["DJANGO_SETTINGS_MODULE"]
        os.execv(sys.executable, [sys.executable, "-m", "pytest", "--numprocesses=logical", *argv[2:]])
