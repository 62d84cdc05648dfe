"""The SQLite file. Only this folder knows its schema and commits to it."""
