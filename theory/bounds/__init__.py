"""Questions about the bounds of either model: at one point, along a sweep, and inverted."""
