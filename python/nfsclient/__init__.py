"""Files on an NFS server, without a mount.

    with nfsclient.open("nfs://filer/data/notes.txt", "w") as notes:
        notes.write("hello\\n")

    with nfsclient.Client("nfs://filer/data", uid=1000) as nfs:
        for entry in nfs.walk("logs", include=["*.gz"]):
            print(entry.path, entry.stat().st_size)

Failures are the built-in subclasses of OSError. In fsspec, the protocols are "nfs" and "nfsclient".
"""
from ._client import Client, open
from ._entries import DirEntry
from ._file import fsync, lockf
from ._library import ffi as _ffi
from ._library import lib as _lib

__all__ = ["Client", "DirEntry", "fsync", "lockf", "open"]
__version__: str = _ffi.string(_lib.nfsc_version()).decode()
