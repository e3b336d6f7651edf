from .notebook import plot as plot, show as show
