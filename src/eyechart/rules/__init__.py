"""Pure functions from a reply and a key to a mark."""
