"""Worlds: their names, places, dynamics and exact answers. `text` reads and writes their files."""
