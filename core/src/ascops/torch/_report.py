"""What `swap` did."""

from collections import Counter, defaultdict
from dataclasses import dataclass

_LOST = (
    "A swapped module has no second derivatives, forward mode, torch.func.grad, torch.jit.script\n"
    "or ONNX export, and runs only on the CPU, in float32, float16 or bfloat16."
)


@dataclass(frozen=True, repr=False)
class SwapReport:
    """Print it for a summary. The keys are the names that `named_modules` gives."""

    swapped: dict[str, str]
    """The plugin that serves each swapped module."""
    left: dict[str, str]
    """Why each other module was left. Those that only hold modules are not listed."""
    classes: dict[str, str]
    """The name of the class of each of both."""

    def __repr__(self) -> str:
        lines = [f"Swapped {len(self.swapped)}", *self._grouped(self.swapped)]
        if self.left:
            lines += [f"Left {len(self.left)}", *self._grouped(self.left)]
        return "\n".join([*lines, _LOST] if self.swapped else lines)

    def _grouped(self, notes: dict[str, str]) -> list[str]:
        groups: dict[str, Counter[str]] = defaultdict(Counter)
        for name, note in notes.items():
            groups[note][self.classes[name]] += 1
        return [
            f"  {', '.join(f'{count} {kind}' for kind, count in counts.items())}: {note}"
            for note, counts in groups.items()
        ]
