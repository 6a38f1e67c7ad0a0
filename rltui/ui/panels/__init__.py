"""The text and plots beside the grid, as pure functions from a frame to lines."""
