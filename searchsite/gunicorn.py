"""Gunicorn's configuration. The application loads after the fork, which OpenCV would not survive."""

wsgi_app = "searchsite.wsgi:application"
worker_class = "gthread"
threads = 8
graceful_timeout = 5
timeout = 120
loglevel = "warning"
control_socket_disable = True


def post_worker_init(worker: object) -> None:
    from django.urls import get_resolver

    from searchsite import warmup

    # Loads every view before another thread starts to import the same libraries.
    get_resolver().check()
    warmup.start(searches=True)
