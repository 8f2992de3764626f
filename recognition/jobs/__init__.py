"""Background jobs as rows in the database. Celery only carries the ids of steps that are ready."""
