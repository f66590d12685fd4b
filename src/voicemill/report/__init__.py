"""The page on which a user sees, hears and corrects the corpus, and judges the voice."""
