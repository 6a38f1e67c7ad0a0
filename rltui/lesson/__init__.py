"""Lessons: slides, each a caption and a moment, in a file that a teacher can write by hand."""
