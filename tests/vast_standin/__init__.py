"""A stand-in for Vast.ai on loopback. Its instances are real sshd processes, each with a home of its own."""
