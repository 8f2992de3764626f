"""The entry point behind `./run`, `manage.py` and the installed `treesight`."""

import atexit
import gc
import os
import sys

from django.core.management import execute_from_command_line

OVERVIEW = """\
Treesight: what is this, which of my images show it, and where is it?

  serve           Start the site and its workers. This is the default.
  import_images   Import a folder or zip of images into a collection.
  export          Write a whole collection to a zip.
  train           Train a collection and activate the new model.
  search          Search a collection with one or more photos.
  fetch_networks  Download the pretrained networks now.
  backup          Write the whole site to one file.
  restore         Make a backup this site's data.
  check_data      Check the database, files and models, and repair them.
  reset_password  Print a link that sets a forgotten password.
  worker          Run a Celery worker on its own.
  check_worker    Say whether a worker on this machine is alive.
  test            Run the tests.

"help COMMAND" shows a command's options. "help --commands" lists Django's own commands too."""


def main() -> None:
    # Loading libraries makes many objects and little garbage, and nothing needs collecting at the exit.
    gc.set_threshold(5000)
    atexit.register(gc.freeze)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "searchsite.settings")
    # Work is spread over pictures by our own threads. Libraries read these once, as they load.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    program, *words = sys.argv
    if words in (["help"], ["--help"], ["-h"]):
        print(OVERVIEW)
        return
    if not words or words[0].startswith("-"):
        words.insert(0, "serve")
    execute_from_command_line([program, *words])
