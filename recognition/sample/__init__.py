"""A small collection to try the site with, and photos to search it with. It needs no network."""

from recognition.sample.collection import create
from recognition.sample.queries import QUERIES, SampleQuery, query_picture

__all__ = ["QUERIES", "SampleQuery", "create", "query_picture"]
