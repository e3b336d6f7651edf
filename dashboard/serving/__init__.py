"""Serving the dashboard: the app, who gets in, and the routes beside Dash's."""
