"""What this host offers, where its model work runs, and its API."""
