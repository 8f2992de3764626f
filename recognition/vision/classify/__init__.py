"""Names the kind of thing that a picture shows."""
