"""From a reply to a checked drawing and its PNG."""
