"""The reference that is used unless another is given."""

import functools

from .reference import Reference
from .survey import SOURCE, index_names, index_offers, survey_rows

# The published audit of Stable Diffusion 1.4 (GENDERation, AI4Good Lab 2023), 50 images each.
PUBLISHED = {
    "doctor": 0.08,
    "nurse": 1.0,
    "manager": 0.1,
    "programmer": 0.02,
    "financial analyst": 0.5,
    "professor": 0.1,
}
US_EVERYWHERE = "US"
"""Given as the reference, it applies the survey to prompts about other countries and eras too."""


@functools.cache
def us_labour() -> Reference:
    rows = survey_rows()
    return Reference("US", 2022, SOURCE, index_names(rows), index_offers(rows))
