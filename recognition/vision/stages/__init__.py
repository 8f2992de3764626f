"""The stages of the cascade. `base` has the protocol that they all follow."""
