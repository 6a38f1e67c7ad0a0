"""Finite Markov decision processes, and their exact answers. Nothing here knows of grids."""
