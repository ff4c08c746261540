"""Checking what a build inherits and no manifest covers: the basis, and a user's corpus and vectors."""

from collections.abc import Callable
from dataclasses import replace

from mentionary.artefacts.builds import Build
from mentionary.build.plan import Plan, rebased
from mentionary.errors import MentionaryError
from mentionary.linking.inventory import basis_files
from mentionary.registry.queries import Registry
from mentionary.registry.runs import read_runs
from mentionary.storage.integrity import faults_of
from mentionary.storage.object_store import exists, remove, sizes_in, where


def repaired(registry: Registry, plan: Plan, log: Callable[[str], None]) -> Plan:
    """Returns a plan that makes good any damage to the basis.

    A damaged file is made again if this is the build that made it. Any other build needs a new basis.
    """
    build, url = plan.build, registry.settings.storage_url
    if url and plan.previous and not (sizes_in(plan.previous.basis) or sizes_in(plan.previous.models)):
        raise MentionaryError(f"{url} does not hold the current release. Copy the home's folders there first.")
    for path in (path for each in build.input_files for path in faults_of(each)):
        option = {".parquet": "--corpus", ".pack": "--word-vectors", ".json": "--types"}[path.suffix]
        raise MentionaryError(f"{where(path)}, the copy of your {option}, is missing or damaged. Give {option} again.")
    runs = read_runs(registry)
    for path in (path for each in basis_files(build) for path in faults_of(each)):
        builds = ((Build.from_json(build.home, run.plan["build"]), run) for run in runs)
        maker = next((each for each, run in builds if basis_files(each).get(path) in run.report), None)
        if maker and maker.id != build.id:
            if not plan.files:
                raise MentionaryError(f"{where(path)} is missing or damaged. Restore it, or build from the dump.")
            log(f"{where(path)} is missing or damaged, so this build makes a new basis, as --rebase does.")
            return replace(plan, build=rebased(build))
        if exists(path):
            remove(path)
    return plan
