"""The built-in PDF reader. It runs in a child process: call it through `crawler.fulltext`."""
