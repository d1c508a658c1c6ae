"""A small network for each robot predicts its next trade's profit, and vetoes the trades that look bad.

Only `training`, `topology` and `walk_forward` import scikit-learn. Using a trained network needs NumPy alone.
"""
