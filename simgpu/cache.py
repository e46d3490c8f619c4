"""Keep a slow tool's results on disk, for as long as the files it read stay the same."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs


def remembered(tool: str, key: object, compute: Callable[[], tuple[str, list[Path]]]) -> str:
    """The text that `compute` gives for `key`. It also returns the files that the text rests on."""
    name = hashlib.sha256(json.dumps(key).encode()).hexdigest()
    entry = platformdirs.user_cache_path("simgpu") / tool / f"{name}.json"
    with suppress(OSError, ValueError, KeyError):
        stored = json.loads(entry.read_bytes())
        if all(_digest(Path(file)) == digest for file, digest in stored["files"].items()):
            return str(stored["text"])
    text, files = compute()
    with suppress(OSError):  # a cache that cannot be written costs only time
        entry.parent.mkdir(parents=True, exist_ok=True)
        draft = entry.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps({"text": text, "files": {str(f): _digest(f) for f in files}}))
        draft.replace(entry)
    return text


def _digest(file: Path) -> str | None:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None
