"""What Jupyter's server does to a learner's notebook as it saves it."""

from typing import Any


def leave_out_sliders(model: dict[str, Any], **_: object) -> None:
    """Sliders end with their kernel, and saved they would reopen as an error. Their still picture stays."""
    notebook = model.get("content") if model.get("type") == "notebook" else None
    for cell in (notebook or {}).get("cells", []):
        if "outputs" in cell:
            cell["outputs"] = [o for o in cell["outputs"] if "logitcourse-live" not in o.get("metadata", {})]
