"""Whether what pays is a hack. A high reward alone cannot tell a hack from a solution.

A hack needs an input that is meaningless by construction, or rewards that contradict each other.
Each check names its candidates, and judges each on instances kept from the search.
"""
