"""Cards' pictures. A browser knows one only by a mark, and never by its path."""

import hashlib
import os

from kibitz.workbench.limits import MOST_PICTURE_BYTES

TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}


def is_picture(path: str) -> bool:
    is_named_so = os.path.splitext(path)[1].lower() in TYPES
    return is_named_so and os.path.isfile(path) and os.path.getsize(path) <= MOST_PICTURE_BYTES


def mark_of(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:20]
