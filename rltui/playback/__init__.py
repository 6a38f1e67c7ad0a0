"""Stepping, running and rewinding on a thread apart: orders go in, frames and news come out."""
