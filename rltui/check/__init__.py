"""Marking: students' agents, policies and tables of values, against the exact answer."""
