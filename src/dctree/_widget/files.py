"""Writes a file whole or not at all."""

import errno
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path, text: str, mode: int = 0o666) -> Iterator[None]:
    """Write a draft, and put it in the place of ``path`` unless the block raises.

    A file that is there keeps its permissions, and a new one gets ``mode`` less the umask.
    """
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # files are ordered by time, and their own clock may be coarse
            os.utime(draft, ns=(time.time_ns(),) * 2)
        yield
        if path.exists():
            if not os.access(path, os.W_OK):  # which a replacement would get around
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()
