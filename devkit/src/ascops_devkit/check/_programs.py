"""Checks a whole program, and reports it as an operator is."""

import dataclasses
import shlex
import signal
from collections.abc import Sequence

from ascops import KernelError
from ascops_devkit.check._operator import Settings
from ascops_devkit.check._report import ChipReport, Found, Report
from ascops_devkit.checker._findings import Finding
from ascops_devkit.program import check_program


def check_file(path: str, arguments: Sequence[str], settings: Settings, *, output: int) -> Report:
    """What the program prints goes to the file descriptor `output`."""
    report = Report(path.rpartition("/")[2], path, is_program=True)
    platforms: Sequence[str | None] = settings.platforms
    for platform in platforms or [None]:
        try:
            run = check_program(
                path,
                arguments,
                platform=platform,
                include_dirs=settings.include_dirs,
                defines=settings.defines,
                timeout=settings.timeout or None,
                output=output,
            )
        except KernelError as error:
            report.errors.append(str(error))
            report.unbuilt = True
            continue
        report.chips.append(ChipReport(run.platform, run.auto_sync, run=len(run.launches)))
        words = ["ascops", "check", path, "--platform", run.platform, *settings.repeated]
        command = shlex.join([*words, *(["--", *arguments] if arguments else [])])
        findings = list(run.findings)
        if run.status and all(each.is_warning for each in findings):
            findings.append(_failure(run.status))
        for each in findings:
            graded = dataclasses.replace(each, is_warning=each.is_warning and not settings.strict)
            report.findings.append(Found(graded, [run.platform], "", command))
    return report


def _failure(status: int) -> Finding:
    how = f"with status {status}" if status > 0 else f"by a signal: {signal.strsignal(-status)}"
    fix = "see what it printed; its own check of the results may have failed"
    return Finding("exit-status", f"the program ended {how}", fix)
