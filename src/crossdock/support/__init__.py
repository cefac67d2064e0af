"""What any part may use: the cache, processes, files, the console and errors."""
