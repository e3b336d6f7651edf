"""The graphical lasso, and its fused and condition-adaptive forms."""
