"""Files, all through Django's storage API: originals, previews, cached features and model folders."""
