"""What stands between a URL and the network."""
