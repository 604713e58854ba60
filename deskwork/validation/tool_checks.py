"""Checks that run another tool: the audit, OpenEnv's validator and Docker."""

import shutil
import subprocess
import sys
from pathlib import Path

from deskwork.audit import audit
from deskwork.validation.target import CheckSkippedError, Target, last_lines, require

_EPISODES_A_TYPE = 20


def short_audit(target: Target) -> str:
    unchecked = []
    for family in target.catalog:
        types = {task.type for task in family.generated_tasks()}
        report = audit(family, _EPISODES_A_TYPE * len(types))
        require(report.passed, "; ".join(f"{family.name}: {f.detail}" for f in report.failures))
        if rules := [finding.rule for finding in report.findings if finding.status == "skipped"]:
            unchecked.append(f"not checked for {family.name}: {', '.join(rules)}")
    return "; ".join([f"{_EPISODES_A_TYPE} episodes of each task type", *unchecked])


def openenv_static(target: Target) -> str:
    return _openenv(target, "--level", "static")


def openenv_running(target: Target) -> str:
    return _openenv(target, "--url", target.url)


def docker_build(target: Target) -> str:
    require((target.root / "Dockerfile").is_file(), "there is no Dockerfile")
    docker = shutil.which("docker")
    if docker is None:
        raise CheckSkippedError("docker is not installed")
    try:
        if target.run(docker, "info").returncode:
            raise CheckSkippedError("no Docker engine is running")
        build = target.run(docker, "build", "--tag", target.manifest["name"], ".")
    except subprocess.TimeoutExpired:
        raise CheckSkippedError(
            "it needs longer than validation allows; run `docker build .` once to fill the cache"
        ) from None
    require(build.returncode == 0, last_lines(build.stdout + build.stderr))
    return f"tagged {target.manifest['name']}"


def _openenv(target: Target, *arguments: str) -> str:
    # The one beside this interpreter comes first, since its environment may not be activated.
    beside = shutil.which("openenv", path=Path(sys.executable).parent)
    openenv = beside or shutil.which("openenv")
    if openenv is None:
        raise CheckSkippedError("openenv is not installed")
    run = target.run(openenv, "validate", *arguments)
    require(run.returncode == 0, last_lines(run.stdout + run.stderr))
    return last_lines(run.stdout).rpartition(" | ")[2]
