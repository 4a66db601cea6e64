"""What Usher keeps. Each module holds plain functions on a connection; `Database` runs them."""
