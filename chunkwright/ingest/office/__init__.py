"""What Word, Excel and PowerPoint files share: the archive, themes, shapes and charts."""
