"""Audit image generators and editors for demographic bias."""
