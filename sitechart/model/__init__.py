"""What the site itself shows: which pages add something, and which links are worth a request. It makes none."""
