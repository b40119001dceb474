"""The tests' own cache of models. It must be set before the hub's client is imported, which reads it once."""

import os

import platformdirs

FOLDER = os.environ.get("DEPICTED_TEST_MODELS") or str(platformdirs.user_cache_path("depicted-tests") / "hub")
os.environ["HF_HUB_CACHE"] = FOLDER
