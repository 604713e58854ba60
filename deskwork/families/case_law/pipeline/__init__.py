"""From records to a pack, in two passes that go on where they were stopped."""

from deskwork.families.case_law.pipeline.build import Options, build_pack, run_passes

__all__ = ["Options", "build_pack", "run_passes"]
