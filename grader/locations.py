"""Where the grader keeps its own files."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the course and the templates inside the package; a checkout has them beside it.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
TEMPLATES = BUNDLED / "templates"


def cache_folder() -> Path:
    """The user's folder for things that can be rebuilt. It may not exist or be writable."""
    import platformdirs

    return platformdirs.user_cache_path("fairmark")
