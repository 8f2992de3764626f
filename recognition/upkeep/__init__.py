"""Looking after a site's data: backups, the integrity check, and pruning what nothing needs."""
