"""Each method's calibrator and best threshold, kept with the stage that completes the method."""

from pathlib import Path

from mentionary.artefacts.builds import Build
from mentionary.learning.mlp import Ranker
from mentionary.storage.files import read_pack

LOCAL_METHODS = "prior", "local"
# For a wiki too small to hold articles out, whose scores are not calibrated.
UNFITTED_THRESHOLD = 0.05


def calibration_path(build: Build, method: str) -> Path:
    return (build.models if method in LOCAL_METHODS else build.global_model) / f"calibration-{method}.pack"


def load_calibration(build: Build, method: str) -> tuple[Ranker | None, float]:
    stored = read_pack(calibration_path(build, method), verify=True) if build.reads_raw_text else {}
    threshold = float(stored.pop("threshold", [UNFITTED_THRESHOLD])[0])
    return Ranker(**stored) if stored else None, threshold
