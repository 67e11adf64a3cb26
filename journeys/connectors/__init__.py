"""Conversations through messaging services: Slack, Telegram, Twilio, or an app of your own."""
