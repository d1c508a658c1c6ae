"""A small network for each robot predicts its next trade's profit, and vetoes the trades that look bad.

Only `training`, `topology`, `study` and `walk_forward` import scikit-learn. A stored network needs none.
"""
