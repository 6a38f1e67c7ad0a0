"""Pictures of a table world: a diagram of a few states, a chart of many, or a grid of tiles."""
