"""Results as files: tables, figures and the report."""
