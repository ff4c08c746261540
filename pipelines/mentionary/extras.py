"""The optional parts of an install, and the message for one that is missing."""

from importlib.util import find_spec

from mentionary.errors import MentionaryError

_MODULES = {
    "archive": ("deltalake", "duckdb", "pandas"),
    "build": ("distributed", "indexed_bzip2", "scipy", "sklearn"),
    "encoder": ("huggingface_hub", "onnxruntime", "tokenizers"),
    "mcp": ("fastapi", "mcp", "prometheus_client"),
    "network": ("torch",),
    "serve": ("fastapi", "prometheus_client", "python_multipart", "threadpoolctl", "uvicorn"),
}


def has(extra: str) -> bool:
    """Tells whether an extra is installed."""
    return all(map(find_spec, _MODULES[extra]))


def need(extra: str) -> None:
    """Raises an error that says how to install an extra, unless it is there."""
    if not has(extra):
        raise MentionaryError(f"This needs the extra `{extra}`. Install it with: pip install 'mentionary[{extra}]'")
