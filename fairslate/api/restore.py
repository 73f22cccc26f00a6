"""`fairslate.restore`: bring a consultation back from a backup."""

from pathlib import Path

from fairslate.server.backup import Restored, restore_backup


def restore(backup: str | Path, folder: str | Path) -> Restored:
    """Check a backup and make it the consultation in a folder, which no server may be using.

    Returns what the backup held. A consultation that was in the folder is moved into a subfolder.
    """
    return restore_backup(Path(backup), Path(folder))
