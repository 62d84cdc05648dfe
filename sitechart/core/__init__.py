"""The values and plain functions that every other part uses."""
