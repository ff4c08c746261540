"""A release is exported to a store. It replaces an earlier export there, and only its new files are sent."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mentionary.errors import Damaged, MentionaryError
from mentionary.linking.sharing.manifests import (
    CARD_NAME,
    MANIFEST_NAME,
    MARKER_NAME,
    MARKER_TEXT,
    read_manifest,
    sealed,
)
from mentionary.linking.sharing.remote_files import is_on_the_web, store_at
from mentionary.progress import showing_progress
from mentionary.storage.json_files import write_json
from mentionary.storage.object_store import ObjectStore


def upload_release(manifest: dict[str, Any], home: Path, url: str, card: str) -> None:
    """The manifest goes last, so a reader sees the old release or the new."""
    if is_on_the_web(url):
        raise MentionaryError(f"{url} can only be read. Export to a folder that is served there, or to s3:// or hf://.")
    store = store_at(url)
    # The Hub's repositories start with a hidden file.
    present = {path.as_posix(): size for path, size in store.sizes(Path()).items() if not path.name.startswith(".")}
    if present and MARKER_NAME not in present:
        raise MentionaryError(f"{url} holds other files. Give an empty folder, or that of an earlier export.")
    with TemporaryDirectory() as folder, showing_progress("export") as progress:
        local = Path(folder) / MANIFEST_NAME
        earlier = _files_listed(store, local) if MANIFEST_NAME in present else {}
        try:
            store.call("pipe_file", f"{url}/{MARKER_NAME}", MARKER_TEXT.encode())
        except FileNotFoundError as error:
            raise MentionaryError(f"{url} cannot be written to: {error}. Create it first.") from error
        for done, (name, expected) in enumerate(manifest["files"].items()):
            progress("files", done, len(manifest["files"]))
            if (earlier.get(name, expected), present.get(name)) != (expected, manifest["sizes"][name]):
                store.call("put_file", str(home / name), f"{url}/{name}")
        store.call("pipe_file", f"{url}/{CARD_NAME}", card.encode())
        write_json(local, sealed(manifest))
        store.call("put_file", str(local), f"{url}/{MANIFEST_NAME}")
    for name in present.keys() & earlier.keys() - manifest["files"].keys():
        store.call("rm_file", f"{url}/{name}")


def _files_listed(store: ObjectStore, copy: Path) -> dict[str, Any]:
    store.call("get_file", f"{store.url}/{MANIFEST_NAME}", str(copy))
    with suppress(Damaged):
        return read_manifest(copy)["files"]
    return {}
