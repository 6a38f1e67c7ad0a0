"""The grid: where its cells go, what each view puts in them, and how they are painted."""
