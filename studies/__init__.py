"""The published studies, run again on public corpora.

Each prints the tables of its page in docs/.
"""
