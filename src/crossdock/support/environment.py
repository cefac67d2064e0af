"""Environment variables."""

import os
from pathlib import Path


def why_no_folder(name: str) -> str | None:
    if not (folder := os.environ.get(name)):
        return f"{name} is not set"
    return None if Path(folder).is_dir() else f"{name} is {folder}, which is not a folder"
