"""From a collection to an active model version."""
