"""Data that installs with Depicted: saved results, suites, labour figures, the practice generator."""
