"""The detector for sites without the networks: HOG templates, checked by Fisher vectors."""
