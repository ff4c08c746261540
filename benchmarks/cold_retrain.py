"""What retraining a common mention fetches from a store into an empty cache. A folder stands in for the store."""

import shutil
import subprocess
from collections import Counter
from pathlib import Path
from unittest import mock

from benchmarks.sample import MENTIONARY, SAMPLE, WORK, Rows, process_options
from mentionary import Editor
from mentionary.storage.layout import Folder
from mentionary.storage.object_store import ObjectStore, local_sizes_in

_EXAMPLE = "The [[SS United States|United States]] was the fastest liner to cross the Atlantic."


def measure() -> Rows:
    folder, fetched, call = WORK / "cold", Counter[str](), ObjectStore.call
    store, builder, cache = (folder / name for name in ("store", "builder", "cache"))
    shutil.rmtree(folder, ignore_errors=True)
    for each in store, cache, *(store / name for name in Folder):
        each.mkdir(parents=True)
    # Only a build into a store writes the tokens so that a few can be fetched.
    variables = {"MENTIONARY_STORAGE_URL": store.as_uri(), "FSSPEC_FILE": '{"auto_mkdir": true}'}
    command = *MENTIONARY, "build", SAMPLE, "--until", "train-mentions"
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, **process_options(builder, **variables))
    shutil.copy(builder / "registry.sqlite", cache)

    def counting(self: ObjectStore, method: str, *arguments: object, **options: object) -> object:
        result = call(self, method, *arguments, **options)
        if method == "get_file":
            fetched[_kind(Path(arguments[1]))] += Path(arguments[1]).stat().st_size
        elif method == "cat_ranges":
            fetched["tokens"] += sum(map(len, result))
        return result

    with (
        mock.patch.dict("os.environ", MENTIONARY_STORAGE_URL=store.as_uri()),
        mock.patch.object(ObjectStore, "call", counting),
    ):
        Editor.open(cache).teach(_EXAMPLE)
    corpus = sum(local_sizes_in(store / Folder.CORPUS).values())
    shutil.rmtree(folder)
    return [{"fetched": kind, "MB": size / 1e6, "of the corpus": size / corpus} for kind, size in fetched.most_common()]


def _kind(path: Path) -> str:
    name = path.name.strip(".").split(".")[0].rstrip("-0123456789")
    return name if name == "tokens" else f"{path.parts[-3]}/{name}"
