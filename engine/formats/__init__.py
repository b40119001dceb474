"""Results as they are stored and shared. What a release wrote, every later one must open."""
