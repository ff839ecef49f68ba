"""What `doctor` tries: the installation, and a server in a scratch store."""
