"""The checks that scripts/prove runs."""
