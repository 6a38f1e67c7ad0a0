"""What is on screen, as plain data: a world, a log of commands and a view; and its file."""
