import ascops

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_commands() -> list[ascops.Command]:
    return [
        ascops.Command(
            "gate",
            "check that the owners of every touched module agree",
            "ascops_gate._gate_command",
        ),
        ascops.Command(
            "affected",
            "print the tox environments that a change needs",
            "ascops_gate._affected_command",
        ),
    ]
