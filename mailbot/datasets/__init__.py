"""Public data sets and the organiser's own files: the bundled starter data, downloads and imports."""
