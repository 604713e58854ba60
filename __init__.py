"""The Deskwork environment folder. `openenv push` requires this file; the code is in deskwork/."""
