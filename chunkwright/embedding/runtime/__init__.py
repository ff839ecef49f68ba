"""The two ways to run a model on this machine. `choice` picks one."""
