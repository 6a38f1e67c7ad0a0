"""The four pages. Each draws its player's frames, and turns keys into orders."""
