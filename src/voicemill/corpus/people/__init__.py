"""Who speaks when in recordings of several people, and who is the same person across them."""
