"""Finding and visiting URLs: what to request next, and what each answer means."""
