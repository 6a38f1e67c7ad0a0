"""The small screens that open over a page."""
