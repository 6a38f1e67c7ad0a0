"""The Textual app. It draws frames and records intent, and holds no update rule."""
