"""The tools that a11y-cli is compared with, each kept resident and driven at its best."""
