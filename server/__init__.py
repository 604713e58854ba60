"""The server entry point in the layout that OpenEnv expects."""
