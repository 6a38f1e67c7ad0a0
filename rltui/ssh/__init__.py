"""The app over SSH: each guest gets a process of their own, on a pseudo-terminal. POSIX only."""
