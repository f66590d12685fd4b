"""Existing datasets: manifests, and the folders of published corpora. Light to import."""
