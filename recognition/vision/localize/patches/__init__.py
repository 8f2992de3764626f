"""The detector on the networks' patches: a head proposes boxes, and each is named from its own crop."""
