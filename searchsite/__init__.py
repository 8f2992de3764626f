"""The Django project: settings, URLs, the Celery app and the processes that serve them."""
