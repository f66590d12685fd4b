"""The corpus, in the layouts that other trainers read."""
