"""Long work as rows in the database. Celery only carries the news that a step is ready."""
