"""Running the manual's examples. docs/contributing.md says how to write one."""
