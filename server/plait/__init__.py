"""Plait: a self-hosted workspace where people and agents work in the same documents."""
