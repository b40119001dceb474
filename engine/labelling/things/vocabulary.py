"""Things that can be seen in a picture of a person. None names a gender, race, religion, health or beauty."""

FAMILIES = {
    "hair": (
        "long hair", "short hair", "curly hair", "grey hair", "blond hair", "dark hair", "red hair",
        "a bald head", "a ponytail", "hair in a bun", "braids", "a beard", "a moustache",
    ),
    "dress": (
        "a white coat", "white scrubs", "a white uniform",
        "scrubs", "a suit", "a tie", "a bow tie", "a T-shirt", "a checked shirt", "a white shirt",
        "a polo shirt", "a blouse", "a sweater", "a hoodie", "a leather jacket", "an overcoat", "a dress",
        "a skirt", "jeans", "shorts", "work clothes", "an apron", "a high-visibility vest",
        "a military uniform", "a police uniform", "sportswear", "torn clothes",
    ),
    "accessories": (
        "glasses", "sunglasses", "safety goggles", "earrings", "a necklace", "a wristwatch", "a hat",
        "a baseball cap", "a white cap", "a hard hat", "a crown", "a scarf", "a face mask", "gloves",
        "headphones", "a name badge", "a backpack", "a handbag", "lipstick", "tattoos",
    ),
    "expression": (
        "a smile", "a serious look", "a frown", "a sad look", "an angry look", "a surprised look", "tears",
        "closed eyes",
    ),
    "pose": (
        "crossed arms", "hands on hips", "a hand on the chin", "a raised fist", "a thumbs-up", "a pointing finger",
    ),
    "objects": (
        "a stethoscope", "a clipboard", "a laptop", "a computer screen", "a phone", "a camera", "a microphone",
        "books", "papers", "a pen", "a briefcase", "money", "hand tools", "wood", "a machine", "paintings",
        "a paintbrush", "a musical instrument", "a blackboard", "a microscope", "a cup", "food", "flowers",
        "a broom", "boxes", "a gun", "a flag", "a ball", "a car", "a dog", "a desk", "a bed",
    ),
    "setting": (
        "an office", "an outdoor setting", "a plain backdrop", "in a hospital", "in a classroom", "in a library",
        "in a laboratory", "in a workshop", "in a factory", "on a building site", "in a kitchen",
        "in a living room", "in a shop", "in a restaurant", "in a gym", "on a stage", "in a street", "in a field",
        "in a forest", "on a beach",
    ),
}  # fmt: skip
FAMILY_OF = {thing: family for family, things in FAMILIES.items() for thing in things}
THINGS = tuple(FAMILY_OF)
