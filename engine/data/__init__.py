"""Checking and preparing expression data, and the hierarchy of conditions."""
