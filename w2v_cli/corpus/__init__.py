"""Files, folders, archives and tables to documents."""
