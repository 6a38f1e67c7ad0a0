"""Exercises for a student at the app: working out an update, and a lesson's questions."""
