"""Learning rules. An agent is one file that defines `AGENT`, and one line in `registry`."""
