"""Training on a GPU rented from Vast.ai."""
