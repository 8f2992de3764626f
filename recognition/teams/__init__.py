"""Accounts, members, and the links and tokens that let people in."""
