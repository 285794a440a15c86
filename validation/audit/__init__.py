"""Audits replayed on tables whose labels are all known, and the page of a live one."""
