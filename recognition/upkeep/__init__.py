"""Looking after a site's data: backups and the integrity check."""
