"""Published results, read as frames and arrays, exported, or drawn in a report."""
