"""An agent in a world: the one loop, and runs that advance, rewind and measure themselves."""
