"""The REST API: thin doors onto the use cases, a module for each group of endpoints."""
