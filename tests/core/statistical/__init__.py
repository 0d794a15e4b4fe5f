"""Seeded statistical tests of the whole catalogue, through the daemon."""
