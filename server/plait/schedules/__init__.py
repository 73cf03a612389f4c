"""Schedules, reminders and webhooks: work that starts with nobody present."""
