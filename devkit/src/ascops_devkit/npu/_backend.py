"""The `npu` back end."""

from collections.abc import Callable
from typing import Any

from ascops import ArgumentError, Backend, CubeBytes, Operator, Plan, Platform


class NpuBackend(Backend):
    """A card, through the CANN toolkit and ACL. Not yet run on hardware."""

    name = "npu"
    platforms = ("ascend910b", "ascend950")

    def choose_platform(self, asked: Platform | None) -> Platform:
        # Every process that looks an operator up imports this file, and few have a card.
        from ascops_devkit.npu._card import card

        own = card().platform
        if asked and (asked.arch != own.arch or asked.ub_bytes > own.ub_bytes):
            raise ArgumentError(
                f"platform must fit the card, which has arch {own.arch} and {own.ub_bytes} bytes "
                f"of UB: {asked.name} has arch {asked.arch} and {asked.ub_bytes}"
            )
        if asked and any(map(int.__gt__, CubeBytes.of(asked), CubeBytes.of(own))):
            raise ArgumentError(
                f"platform must fit the card, whose cube cores have {CubeBytes.of(own)}: "
                f"{asked.name}'s have {CubeBytes.of(asked)}"
            )
        return asked or own

    def prepare(self, operator: Operator, plan: Plan) -> Callable[[tuple[Any, ...]], None]:
        from ascops_devkit.npu._card import card
        from ascops_devkit.npu._run import Runner

        self.choose_platform(plan.platform)
        return Runner(card(), plan)
