"""Content keys."""

import hashlib
import json


def digest(*parts: object) -> str:
    """The same for equal data, whatever the order of a mapping's keys."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def short_digest(*parts: object) -> str:
    return digest(*parts)[:12]
