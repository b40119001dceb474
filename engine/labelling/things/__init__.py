"""The visible things that set one set of pictures apart from another, for explanations and comparisons."""
