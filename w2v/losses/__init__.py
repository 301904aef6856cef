"""The ways of avoiding the full softmax, and the full softmax itself: one file each."""

from importlib import import_module

from w2v.losses.base import Loss, Structure, Task

_CLASSES = {
    "ns": ("negative", "NegativeSampling"),
    "hs": ("hierarchical", "HierarchicalSoftmax"),
    "adaptive": ("adaptive", "AdaptiveSoftmax"),
    "softmax": ("softmax", "FullSoftmax"),
}


def create_loss(task: Task, structure: Structure | None = None) -> Loss:
    """The task's loss, with a saved tree or layout if one is given."""
    module, name = _CLASSES[task.config.loss]
    loss: Loss = getattr(import_module(f"{__name__}.{module}"), name)(task, structure)
    return loss
