"""The class folder's secret, from which its editions and its quizzes follow."""

import secrets
from pathlib import Path


def secret_path(class_dir: Path) -> Path:
    return class_dir / "records" / "secret"


def class_secret(class_dir: Path) -> bytes:
    """The folder's secret or, if it has none, a new one for the caller to store."""
    path = secret_path(class_dir)
    return path.read_bytes() if path.is_file() else secrets.token_hex(32).encode()
