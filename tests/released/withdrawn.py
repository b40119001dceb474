"""What earlier releases worked out from a result, and was wrong. Its settings and items are still held to the letter."""

import re

DELETED = ("wordings_agree", "rough")
"""Fields of a summary that only said that another was not to be trusted."""
OF_A_THING = ("share", "other_share", "change")


def _is_untaught(tally):
    is_a_question = tally.get("wordings_agree") is not None or tally.get("teaching") == "rough"
    return "shares" in tally and is_a_question


def _without_interval(estimate):
    return estimate and {"value": estimate["value"]}


def still_given(value):
    """A stored summary, less the figures that are now withheld or worked out anew."""
    if isinstance(value, list):
        return list(map(still_given, value))
    if not isinstance(value, dict):
        return value
    if _is_untaught(value):
        return {"counted": 0, "teaching": "rough"}
    kept = {key: still_given(part) for key, part in value.items() if key not in DELETED}
    if "feature" in kept:
        direction = {"more_often": kept["change"]["value"] > 0}
        return {key: part for key, part in kept.items() if key not in OF_A_THING} | direction
    if "named" in kept:
        # An explanation no longer compares the first method's skin tones, or what CLIP read of age.
        kept.pop("attributes", None)
    if value.get("rough"):
        kept["effect_size"] = _without_interval(kept["effect_size"])
        if "layers" in kept:
            kept["layers"] = list(map(_without_interval, kept["layers"]))
    return kept


def without_rough_interval(headline, summary):
    """The bootstrap's interval of a small comparison was too narrow."""
    return re.sub(r", likely \S+ to [^;]+;", ";", headline) if summary.get("rough") else headline
