"""All that needs psycopg or procrastinate. Nothing here is imported on SQLite."""
