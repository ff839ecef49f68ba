"""Documents on the move: to Markdown, to and from an export, and to another model or analyzer."""
