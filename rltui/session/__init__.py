"""What lies behind the pages: it carries out their orders, and gives them frames to draw."""
