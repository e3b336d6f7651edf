"""Serving the dashboard: who gets in, the routes beside Dash's, and keeping within limits."""
