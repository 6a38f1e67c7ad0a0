"""Screens of styled text as SVG that needs nothing from outside.

Words stay text, pinned to their columns. Lines, blocks and braille are drawn as shapes, since
fonts leave gaps between them or lack them altogether.
"""
