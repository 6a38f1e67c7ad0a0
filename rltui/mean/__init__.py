"""Estimating a mean: stochastic approximation at its simplest, for the command and the page."""
