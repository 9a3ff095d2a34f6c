"""Secrets with no shape, known by their name and place.

`anchors` lists what the first pass looks for. Each hit goes to an extractor, such as `assignments`,
`urls` or `commands`, which reads a `Candidate`. `judge` alone decides whether that is a key, and
names its rule. `neighbours`, `requests`, `ties` and `production` then add what stands round a key.
"""
