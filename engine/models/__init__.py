"""The only code that imports torch and the model libraries, and it does so only when a model is loaded."""
