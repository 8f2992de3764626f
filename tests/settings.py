"""The site's settings, kept away from any real data folder, database or broker, and from downloads."""

import atexit
import os
import shutil
import tempfile

_ours = {name for name in os.environ if name.startswith("TREESIGHT_")}
_where_weights_are = {"TREESIGHT_NETWORKS", "TREESIGHT_LEARNED_MODEL"}
for name in (_ours - _where_weights_are) | {"DATABASE_URL", "REDIS_URL"}:
    os.environ.pop(name, None)
# Every process that a test starts inherits this, and so downloads no weights.
os.environ["TREESIGHT_LEARNED"] = "0"
os.environ["TREESIGHT_DATA"] = tempfile.mkdtemp(prefix="treesight-tests-")
atexit.register(shutil.rmtree, os.environ["TREESIGHT_DATA"], ignore_errors=True)

from searchsite.settings import *  # noqa: E402, F403
from searchsite.settings import DATA_DIR, DATABASES  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
CELERY_BROKER_URL = "memory://"
# A heartbeat's own connection would wait for the transaction that wraps each test.
JOB_HEARTBEAT_SECONDS = 3600
# Otherwise every new client lists all the static files.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
