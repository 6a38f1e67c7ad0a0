"""Results as arrays, JSON, CSV, text and plots, for the commands, the app and Python alike."""
