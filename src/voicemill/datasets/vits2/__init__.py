"""Training data for github.com/daniilrobnikov/vits2."""
