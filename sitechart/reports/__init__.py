"""What a stored crawl tells its owner."""
