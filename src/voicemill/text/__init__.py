"""The text front end, shared by training and speaking."""
