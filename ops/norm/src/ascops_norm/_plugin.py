import ascops

ASCOPS_INTERFACE = 1


@ascops.hookimpl
def ascops_operators() -> list[ascops.Operator]:
    return ascops.find_operators(__name__)
