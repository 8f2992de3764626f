"""The machine and this process: cores, memory, folders and their outages."""
