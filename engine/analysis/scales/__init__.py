"""What differs between conditions at every scale above the edge, and what follows a trait.

docs/methods/comparing.md gives the reason for each step.
"""
