"""Format 1 of the results that are no table of people. A link leaves out each setting that had its default."""

from ..core.feature import Record

CLIP = "timm/vit_base_patch32_clip_224.openai"
MAX_NOTICES = 20


def migrate(stored: Record) -> None:
    """Change a result of format 1 in place."""
    if stored["kind"] == "check":
        _check(stored["settings"])
    elif stored["kind"] == "comparison":
        _comparison(stored["settings"])


def _check(settings: Record) -> None:
    settings.pop("worst_may_be_small", None)
    attribute = None if settings.get("asked") else settings.get("attribute")
    has_reader = bool(settings.get("reader"))
    # The field `both_models` came with the reading of skin from the inner face.
    is_old_skin_tone = attribute == "skin_tone" and "both_models" not in settings
    if is_old_skin_tone or (attribute == "age" and not has_reader):
        # A later link lacks that field too, if its encoder was named.
        measured = "may have measured" if has_reader and settings.get("from_link") else "measured"
        reading = "skin tone" if is_old_skin_tone else "age"
        text = f"This check {measured} an earlier way of reading {reading}. Run it again to measure today's."
        notices = list(settings.get("notices", ()))[: MAX_NOTICES - 1]
        settings["notices"] = [*notices, {"code": "superseded", "text": text}]


def _comparison(settings: Record) -> None:
    """The encoder once looked for the things. CLIP finds many that are not there, so its items keep theirs unlisted."""
    if not (search := settings.get("things")):
        return
    is_by_clip = not settings.get("reader") and (settings.get("encoder") or {}).get("id") == CLIP
    if search.get("why_not") == "no_text" or (is_by_clip and search.get("tested")):
        search["why_not"] = "no_reader"
