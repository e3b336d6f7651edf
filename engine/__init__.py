"""Learn one gene network per condition from expression data."""

__version__ = "0.1.0"
