"""Computer vision: arrays in, arrays out. Nothing here knows of Django or Celery."""
