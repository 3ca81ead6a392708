"""Measures a11y-cli beside its peers. Run it through scripts/bench."""
