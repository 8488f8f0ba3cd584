"""What Retrieve, Correct and Rerank know of a mention's candidates."""
