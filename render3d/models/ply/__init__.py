"""The Stanford polygon format, ASCII and binary."""
