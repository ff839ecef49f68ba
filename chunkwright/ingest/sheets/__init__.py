"""Workbooks and CSV files: rows of values as shown, and the tables that those rows make."""
