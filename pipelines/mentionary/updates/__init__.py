"""What do users change? These modules turn their examples and their gold into new releases."""
