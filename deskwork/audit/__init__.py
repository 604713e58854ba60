"""The checks that every family must pass before its reward is trusted."""

from deskwork.audit.report import AuditReport, Estimate, Find, Finding, TypeScores
from deskwork.audit.run import audit

__all__ = ["AuditReport", "Estimate", "Find", "Finding", "TypeScores", "audit"]
