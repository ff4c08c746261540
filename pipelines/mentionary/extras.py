"""The optional parts of an install, and the message for one that is missing."""

from importlib.util import find_spec

from mentionary.errors import MentionaryError

_MODULES = {
    "build": ("distributed", "scipy", "sklearn", "torch"),
    "serve": ("fastapi", "prometheus_client", "python_multipart", "threadpoolctl", "uvicorn"),
}


def has(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def need(extra: str) -> None:
    if not has(extra):
        raise MentionaryError(f"This needs the extra `{extra}`. Install it with: pip install 'mentionary[{extra}]'")
