"""What is inside a link, read without the link's own reader."""

import base64
import zlib

from engine.formats.link import PRESET

BASE = "http://127.0.0.1:7860/"


def unpacked(link):
    packed = link.split("#")[1].split(".")[1]
    return zlib.decompressobj(zdict=PRESET).decompress(base64.urlsafe_b64decode(packed + "=="))
