"""A store as tools for a language model, by the Model Context Protocol. It needs an extra."""
