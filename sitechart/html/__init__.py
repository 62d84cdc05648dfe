"""Reading one HTML document. Nothing here does I/O."""
