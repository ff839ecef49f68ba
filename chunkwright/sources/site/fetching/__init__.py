"""The inside of the fetching process. Only this package imports Scrapy."""
